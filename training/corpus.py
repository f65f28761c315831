"""Reads the labelled pages, and deals them into folds by site."""

import json
import lzma
import zlib
from urllib.parse import urlsplit

from training.manuals.sites import SITES

FILES = ("wcxb", "magic", "snippets")
FOLDS = 5
#: Kinds of page, as the files name them.
ARTICLES = {"article", "article-zh", "european"}
MANUALS = {"documentation", *(site.generator for site in SITES)}


def read_pages(folder, name):
    """The records of one file, each with the name of its `file` and its `site` or generator."""
    with lzma.open(folder / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
        for line in lines:
            page = json.loads(line)
            yield page | {
                "file": name,
                "url": page["url"] or "",
                "site": page["kind"] if name == "manuals" else site_of(page),
            }


def site_of(page):
    """The name in the page's domain, so that subdomains and national editions are one site."""
    labels = (urlsplit(page["url"] or "").hostname or page["id"]).split(".")[:-1]
    if len(labels) > 1 and labels[-1] in ("co", "com", "org", "net", "gov", "ac", "edu"):
        labels.pop()
    return labels[-1] if labels else page["id"]


def fold_of(page, folds=FOLDS):
    """A site's fold. Counts without a common factor give splits that are independent of each other."""
    return zlib.crc32(page["site"].encode()) % folds
