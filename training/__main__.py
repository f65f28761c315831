"""Rebuilds the model from a corpus folder, or measures it on pages that it did not train on."""

import argparse
import os
from pathlib import Path

# With one thread, a seed gives the same sums every time. This must precede numpy's import.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from pincers.html.content.model import MODEL_FILE
from pincers.html.extract import extract
from training.corpus import FILES, FOLDS, fold_of, read_pages
from training.examples import examples_of
from training.fit import fit
from training.labels import add_votes
from training.scores import summary


def held_out_texts(pages, examples, groups, seed):
    """Each page through the whole pipeline, with a model that saw no site of the page's group."""
    texts = {}
    for belongs in groups:
        tested = [page for page in pages if belongs(page)]
        sites = {page["site"] for page in tested}
        model = fit([example for example in examples if example.page["site"] not in sites], seed)
        for page in tested:
            texts[page["id"]] = extract(page["html"], url=page["url"], output="text", model=model).content
    tested = [page for page in pages if page["id"] in texts]
    return tested, [texts[page["id"]] for page in tested]


def main():
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with wcxb, magic and snippets .jsonl.xz")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--do",
        nargs="+",
        choices=["build", "folds", "files"],
        default=["build"],
        help="build: write the model; folds: cross-validate by site; files: train on wcxb, score the others",
    )
    arguments = parser.parse_args()
    pages = [page for name in FILES for page in read_pages(arguments.corpus, name)]
    add_votes(pages)
    examples = [example for page in pages for example in examples_of(page, arguments.seed)]
    groups = {
        "folds": [lambda page, fold=fold: fold_of(page) == fold for fold in range(FOLDS)],
        "files": [lambda page: page["file"] != "wcxb"],
    }
    for task in arguments.do:
        if task == "build":
            fit(examples, arguments.seed).save(MODEL_FILE)
            print(f"Wrote {MODEL_FILE}", flush=True)
        else:
            for name, figure in summary(
                *held_out_texts(pages, examples, groups[task], arguments.seed)
            ).items():
                print(f"{task}  {name:20} {figure:.4f}", flush=True)


main()
