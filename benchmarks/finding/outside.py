"""Queries the corpus's pages for each labelled snippet that their main content lacks."""

import pincers
from benchmarks.finding.manuals import letters, share
from benchmarks.harness import CORPUS
from training.corpus import read_pages

TARGET = 0.95


def measure(manuals, seed, show):
    lacking = visible = found = 0
    for page in (page for name in ("wcxb", "snippets") for page in read_pages(CORPUS, name)):
        content = _read(page)
        snippets = [each for each in page.get("with") or () if letters(each).lower() not in content]
        everything = _read(page, full_page=True) if snippets else ""
        for snippet in snippets:
            wanted = letters(snippet).lower()
            is_found = wanted in _read(page, query=snippet)
            lacking, visible, found = lacking + 1, visible + (wanted in everything), found + is_found
            if not is_found:
                show("missed" if wanted in everything else "not in the full page", page["id"], repr(snippet))
    print(
        "| Snippets that the content lacks | Found by query | Of these, in the full page | Found by query |"
    )
    print("| --: | --: | --: | --: |")
    print(f"| {lacking} | {share(found, lacking)} | {visible} | {share(found, visible)} |")
    # A snippet that a script writes, or that its labeller reworded, is in no view of the saved page.
    return found / visible >= TARGET


def _read(page, **arguments):
    """In text mode, as the corpus is scored. A few of its addresses are malformed."""
    url = page["url"] if page["url"].startswith("http") else ""
    text = pincers.convert(page["html"], url=url, content_type="text/html", extract_mode="text", **arguments)
    return letters(text.content).lower()
