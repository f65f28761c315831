"""Follows the links with a fragment that Pincers itself returns from each manual."""

import functools
import re
from collections import Counter
from urllib.parse import unquote

from benchmarks.finding.manuals import holds_most, opening, sample, share, site, source_tree

SITES = """apache2-doc debian-reference-zh-cn erlang-doc libcommons-lang3-java-doc libeigen3-doc
libghc-aeson-doc libglib2.0-doc nodejs-doc octave-doc postgresql-doc-15 python-django-doc python3.11-doc
qtbase5-doc-html racket-doc sqlite3-doc yard-doc""".split()  # noqa: SIM905
TARGET = 0.98
_PAGES, _LINKS = 30, 40
_OPENING_LETTERS, _NEAR_CHARS = 100, 2000


def measure(manuals, seed, show):
    print(
        "| Manual | Fragments | In a page that is cut | In the first reply | In its first 2,000 characters |"
    )
    print("| --- | --: | --: | --: | --: |")
    total = Counter()
    for name in SITES:
        counts = Counter()
        for url in sorted(sample(_links(manuals, name, seed), _LINKS, seed)):
            # A dead link has no right answer.
            if not (wanted := _target(manuals.path(url), url.partition("#")[2])):
                continue
            result = manuals.call(url)
            content = result.get("content", "")
            found = holds_most(content, wanted)
            near = found and (not result["truncated"] or holds_most(content[:_NEAR_CHARS], wanted))
            counts.update(all=1, cut=result.get("truncated", 0), found=found, near=near)
            if not near:
                show("far" if found else "missed", url, wanted, result.get("warnings"), repr(content[:100]))
        total += counts
        _print(name, counts)
    _print("all", total)
    return total["found"] / total["all"] >= TARGET


def _print(name, counts):
    shares = " | ".join(share(counts[key], counts["all"]) for key in ("cut", "found", "near"))
    print(f"| {name} | {counts['all']} | {shares} |", flush=True)


def _links(manuals, name, seed):
    links = set()
    for page in sample(sorted(filter(lambda path: path.is_file(), site(name).rglob("*.html"))), _PAGES, seed):
        content = manuals.call(manuals.url(page), maxChars=50_000).get("content", "")
        links.update(
            re.findall(rf"\]\(({re.escape(manuals.origin)}[^\s#()]*#(?:[^\s()]|\([^\s()]*\))+)\)", content)
        )
    return sorted(links)


@functools.lru_cache(maxsize=1)
def _elements(path):
    named = reversed(source_tree(path).select("[id], a[name]"))
    return {name: each for each in named for name in (each.attr("id"), each.attr("name")) if name}


def _target(path, fragment):
    elements = _elements(path) if path.is_file() and path.suffix == ".html" else {}
    element = elements.get(fragment) or elements.get(unquote(fragment))
    return "" if element is None else opening(element, _OPENING_LETTERS)
