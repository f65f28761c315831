"""The share of lossy pages, word F1 and snippet F1."""

import re
from collections import Counter, defaultdict
from statistics import mean

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W{_IDEOGRAPHS}]+")
FAILED_BELOW = 0.5
#: A page is lossy when its output lacks more than this share of the right text's words.
LOSSY_ABOVE = 0.1


def words(text):
    return _WORD.findall(text.lower())


def word_counts(text, truth):
    """How many words the two share, and how many each has."""
    found, wanted = Counter(words(text)), Counter(words(truth))
    return (found & wanted).total(), found.total(), wanted.total()


def word_f1(shared, found, wanted):
    return 2 * shared / (found + wanted) if found + wanted else 1.0


def is_lossy(shared, _found, wanted):
    return wanted - shared > LOSSY_ABOVE * wanted


def snippet_counts(text, page):
    """How many of the page's snippets `text` has found, missed and leaked."""
    squeezed = "".join(words(text))
    found, leaked = (sum("".join(words(s)) in squeezed for s in page[key]) for key in ("with", "without"))
    return found, len(page["with"]) - found, leaked


def summary(pages, texts):
    """The figures for each file and for each kind of page in it."""
    groups, snippets = defaultdict(list), defaultdict(list)
    for page, text in zip(pages, texts, strict=True):
        counts = word_counts(text, page["text"]) if "text" in page else None
        marks = snippet_counts(text, page) if page.get("with") or page.get("without") else None
        for name in page["file"], f"{page['file']} {page['kind']}":
            groups[name] += [counts] if counts else []
            snippets[name] += [marks] if marks else []
    return {name: _word_figures(groups[name]) | _snippet_figures(snippets[name]) for name in sorted(groups)}


def _word_figures(counts):
    if not counts:
        return {}
    return {
        "lossy": mean(is_lossy(*page) for page in counts),
        "F1": mean(word_f1(*page) for page in counts),
        "failed": mean(word_f1(*page) < FAILED_BELOW for page in counts),
        "words": mean(found for _, found, _ in counts),
    }


def _snippet_figures(counts):
    if not counts:
        return {}
    found, missed, leaked = map(sum, zip(*counts, strict=True))
    return {"snippet F1": 2 * found / (2 * found + missed + leaked)}


def print_summary(label, figures):
    for name, row in figures.items():
        print(f"{label}  {name:22}", *(f"{key} {round(value, 4)} " for key, value in row.items()), flush=True)
