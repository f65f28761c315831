"""Follows a page's headings, code, tables and anchors through the renderer, to their offsets."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Element, Text

from pincers.html.normalise.dom import BLOCKS, FORMULA, HEADINGS, NOTE_MARK
from pincers.markdown.marks import mark
from pincers.markdown.structure import LONGEST_TITLE, MOST_LANDMARKS, Heading, Span, Structure
from pincers.printable import one_line

_LANDMARKS = (*HEADINGS.split(", "), "pre", "table")
_HOLDERS = f"{BLOCKS}, section, article, main, summary, figcaption, body"
# After a letter a mark changes nothing that the renderer would escape.
_LETTER = re.compile(r"(?<![&#\w])[^\W\d_]")
_FIRST_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_OPENING_CHARS = 12
_NEAR_NODES = 2000


class Anchor(NamedTuple):
    """An id or a name, by the text that it points to. The passes take its own element apart."""

    name: str
    blocks: list[Element]
    """Those around that text, from the inside out."""
    opening: str


def find_anchors(body: Element) -> list[Anchor]:
    anchors = []
    for element in body.select("[id], a[name]")[:MOST_LANDMARKS]:
        nodes = islice(chain(element.descendants, element.following), _NEAR_NODES)
        text = next((node for node in nodes if type(node) is Text and node.data.strip()), None)
        if text is not None:
            around = (each for each in text.ancestors if isinstance(each, Element) and each.matches(_HOLDERS))
            blocks, opening = list(islice(around, 3)), text.data.split(None, 1)[0][:_OPENING_CHARS]
            names = (element.attr("id"), element.attr("name") if element.tag == "a" else None)
            anchors += [Anchor(name, blocks, opening) for name in names if name]
    return anchors


def anchors_within(root: Element, anchors: list[Anchor]) -> list[Anchor]:
    return [each for each in anchors if each.blocks and _is_within(each.blocks[0], root)]


class Landmarks:
    """Marks a normalised tree. `fenced` says that its code gets a line of its own on either side."""

    def __init__(self, root: Element, anchors: list[Anchor], *, fenced: bool) -> None:
        self._marks: dict[Text, str] = {}
        self._headings: list[tuple[str, int, str]] = []
        self._code: list[tuple[str, int, int]] = []
        self._tables: list[tuple[str, int, int]] = []
        self._anchors = self._mark_anchors(root, anchors)
        for element in list(islice(root.iter_elements(_LANDMARKS), MOST_LANDMARKS)):
            if element.tag == "pre":
                self._mark_code(element, fenced)
            elif element.tag == "table":
                self._mark_table(element)
            elif not element.closest("li, blockquote, td, th"):
                title = one_line(
                    " ".join(element.strings) if element.select_one(f"br, {BLOCKS}") else element.text,
                    LONGEST_TITLE,
                )
                if (text := next(_texts(element), None)) is None:
                    element.append(text := Text(""))
                self._headings.append((self._mark(text), int(element.tag[1]), title))
        for text, its_mark in self._marks.items():
            _insert(text, its_mark)

    def structure(self, lines: dict[str, int], start_of: Callable[[int], int]) -> Structure:
        """`lines` has the line on which each mark came out."""

        def spans(blocks: list[tuple[str, int, int]]) -> list[Span]:
            return [
                (start_of(lines[m] - above), start_of(lines[m] + below))
                for m, above, below in blocks
                if m in lines
            ]

        headings = [
            Heading(level, title, start_of(lines[m])) for m, level, title in self._headings if m in lines
        ]
        anchors = {name: start_of(lines.get(m, 0)) for name, m in self._anchors.items()}
        return Structure(headings, spans(self._code), spans(self._tables), anchors)

    def _mark(self, text: Text) -> str:
        return self._marks.setdefault(text, mark(len(self._marks)))

    def _mark_code(self, block: Element, fenced: bool) -> None:
        if (text := next(_texts(block), None)) is not None:
            self._code.append((self._mark(text), fenced, block.text.count("\n") + 1 + fenced))

    def _mark_table(self, table: Element) -> None:
        rows = table.find_all("tr")
        for index, row in enumerate(rows[:3]):
            if (text := next(_texts(row), None)) is not None:
                above = index + (index > 0)  # The line of dashes stands under the first row.
                self._tables.append((self._mark(text), above, len(rows) + 1 - above))
                return

    def _mark_anchors(self, root: Element, anchors: list[Anchor]) -> dict[str, str]:
        marks: dict[str, str] = {}
        # Many anchors can share one long block, so the search in each goes on where it stopped.
        reached: dict[Element, Text] = {}
        last = ""
        for anchor in anchors:
            if block := next((each for each in anchor.blocks if _is_within(each, root)), None):
                start = reached.get(block) or next(_texts(block), None)
                if start is not None:
                    near = (
                        node
                        for node in islice(chain([start], start.following), _NEAR_NODES)
                        if _takes_mark(node)
                    )
                    found = next((node for node in near if anchor.opening in node.text), start)
                    assert isinstance(found, Text)
                    reached[block] = found if _is_within(found, block) else start
                    last = self._mark(reached[block])
            marks.setdefault(anchor.name, last)
        return marks


def _insert(text: Text, its_mark: str) -> None:
    """On the first line that has anything."""
    data = text.data
    line = _FIRST_LINE.search(data)
    letter = _LETTER.search(data, *line.span()) if line else None
    at = found.end() if (found := letter or line) else 0
    text.data = data[:at] + its_mark + data[at:]


def _texts(element: Element) -> Iterator[Text]:
    return (node for node in element.descendants if isinstance(node, Text) and _takes_mark(node))


def _takes_mark(node: object) -> bool:
    """The text of a formula or a note's mark is rewritten on its way out."""
    if not isinstance(node, Text) or not node.data.strip():
        return False
    return isinstance(parent := node.parent, Element) and parent.tag not in (FORMULA, NOTE_MARK)


def _is_within(node: Element | Text, box: Element) -> bool:
    return node == box or box in node.ancestors
