"""Finds where the ids and names of a page came out in its content.

The passes take elements apart, and a mark in the text would change what they do. So an anchor is known by
the number of letters before it, and the letters of the page are aligned with those of the content.
"""

import bisect
import re
from itertools import accumulate, chain, islice
from typing import NamedTuple

from turbohtml import Element, Text

from pincers.html.normalise.dom import HEADINGS
from pincers.markdown.alignment import align
from pincers.markdown.marks import line_starts
from pincers.markdown.structure import MOST_LANDMARKS

Anchors = dict[str, Text]
"""Each id and name, with the first text that it points to."""

# Digits do not count, since line numbers go and the numbers of lists come.
_NOT_LETTERS = re.compile(r"(?:[^\w\n]|[\d_])+")
_NEAR_NODES = 200
_NEAR_LINES = 200


class _Place(NamedTuple):
    letters: int
    """How many stand before it."""
    opening: str


def find_anchors(body: Element) -> Anchors:
    anchors: Anchors = {}
    for element in body.select("[id], a[name]")[:MOST_LANDMARKS]:
        # The link to a heading often stands after its words.
        start = element.closest(f"{HEADINGS}, dt") or element
        if not next(start.stripped_strings, None) and _is_inside_line(start):
            start = start.closest("p, li, td, th") or start
        nodes = islice(chain(start.descendants, start.following), _NEAR_NODES)
        text = next((node for node in nodes if type(node) is Text and node.data.strip()), None)
        for name in (element.attr("id"), element.attr("name") if element.tag == "a" else None):
            if name and text is not None:
                anchors.setdefault(name, text)
    return anchors


def _is_inside_line(element: Element) -> bool:
    """Whether an empty anchor marks the paragraph around it. One that ends it marks what comes next."""
    after = islice(element.next_siblings, 3)
    return element.closest("pre") is None and any(node.text.strip() for node in after if type(node) is Text)


class AnchorPlaces:
    """The anchors whose text is in `root`, noted before the passes run."""

    def __init__(self, root: Element, anchors: Anchors) -> None:
        texts = [node for node in root.descendants if type(node) is Text]
        letters = _letters("\n".join(text.data.replace("\n", "") for text in texts))
        before = dict(zip(texts, accumulate(map(len, letters), initial=0), strict=False))
        self._letters = "".join(letters)
        self._places = {
            name: _Place(before[text], text.data.split(None, 1)[0])
            for name, text in anchors.items()
            if text in before and text.data.strip()
        }
        # The passes move the title to the top, which no alignment follows.
        title = root.find("h1")
        self._title = "".join(_letters(title.text)) if title else ""
        self._in_title = [name for name, text in anchors.items() if title and title in text.ancestors]

    def offsets(self, shown: str) -> dict[str, int]:
        """The start of each anchor's line. `shown` is the content without its link targets."""
        lines, letters, start_of = shown.split("\n"), _letters(shown), line_starts(shown)
        moved = align(self._letters, "".join(letters))
        ends = list(accumulate(map(len, letters)))
        offsets = {}
        for name, place in self._places.items():
            position = moved(place.letters)
            line = min(bisect.bisect_right(ends, position), len(lines) - 1)
            if not any(map(str.isalpha, place.opening)):
                # A line without letters, such as a version's heading, lies between two letters.
                first = max(bisect.bisect_left(ends, position) + bool(position), line - _NEAR_LINES)
                line = next((each for each in range(first, line) if place.opening in lines[each]), line)
            offsets[name] = start_of(line)
        if self._title and self._title.startswith(letters[0] or "\n"):
            offsets |= dict.fromkeys(self._in_title, 0)
        return offsets


def _letters(text: str) -> list[str]:
    """Those of each line."""
    return _NOT_LETTERS.sub("", text).split("\n")
