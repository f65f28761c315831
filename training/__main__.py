"""Rebuilds the model from a corpus folder, or measures it on pages that it did not train on."""

import argparse
import os
from pathlib import Path

# With one thread, a seed gives the same sums every time. This must precede numpy's import.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from pincers.html.content.model import MODEL_FILE
from training.corpus import FILES, FOLDS, fold_of, read_pages
from training.evaluation import held_out_models, measure
from training.examples import examples_of
from training.fit import fit
from training.labels import add_votes
from training.scores import print_summary


def main():
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with wcxb, magic and snippets .jsonl.xz")
    parser.add_argument("manuals", type=Path, help="the folder that `python -m training.manuals` filled")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--do",
        nargs="+",
        choices=["build", "folds", "files"],
        default=["build"],
        help="build: write the model; folds: cross-validate by site; files: hold out magic and snippets",
    )
    arguments = parser.parse_args()
    pages = [page for name in FILES for page in read_pages(arguments.corpus, name)]
    pages += read_pages(arguments.manuals, "manuals")
    add_votes(pages)
    examples = [example for page in pages for example in examples_of(page, arguments.seed)]
    groups = {
        "folds": [lambda page, fold=fold: fold_of(page) == fold for fold in range(FOLDS)],
        "files": [lambda page: page["file"] in ("magic", "snippets")],
    }
    for task in arguments.do:
        if task == "build":
            fit(examples, arguments.seed).save(MODEL_FILE)
            print(f"Wrote {MODEL_FILE}", flush=True)
        else:
            print_summary(task, measure(held_out_models(pages, examples, groups[task], arguments.seed)))


main()
