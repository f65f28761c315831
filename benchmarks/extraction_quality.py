"""The peers' lossy pages and F1 on the labelled pages: `python -m benchmarks.extraction_quality`.

Pincers trained on these pages, so its own figures come out of fold, from `python -m training`.
"""

import json
import subprocess

from benchmarks.extraction import TIMER, interpreters
from benchmarks.harness import CORPUS, MANUALS
from training.corpus import FILES, read_pages
from training.scores import print_summary, summary


def main():
    pages = [page for name in FILES for page in read_pages(CORPUS, name)]
    if (MANUALS / "manuals.jsonl.xz").exists():
        pages += read_pages(MANUALS, "manuals")
    lines = "\n".join(json.dumps({"html": page["html"], "url": page["url"]}) for page in pages).encode()
    for name, python in interpreters().items():
        if name != "pincers":
            answers = subprocess.check_output([python, TIMER, name, "text"], input=lines).splitlines()
            print_summary(name, summary(pages, map(json.loads, answers)))


if __name__ == "__main__":
    main()
