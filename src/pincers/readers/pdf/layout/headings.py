"""Which paragraphs are headings, from the outline where there is one, and from type size and weight."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from pincers.readers.pdf.layout.blocks import Block
from pincers.readers.pdf.layout.lines import unwrap

Outline = Mapping[int, Sequence[tuple[str, int]]]
"""Titles and their levels, from 1, by page number."""

_NUMBERING = re.compile(
    r"(?:(?i:chapter|appendix|part|section) \w{1,4}\b"
    r"|(?:\d{1,3}|[A-Z]|[IVX]{1,4})(?:\.\d{1,3})*\b|第 ?\w{1,3} ?[章节])"
)
_CHINESE_SECTION = re.compile(r"[一二三四五六七八九十]{1,3}、|第 ?[\d一二三四五六七八九十]{1,3} ?[章节]")
_CAPTION = re.compile(r"(?i:table|figure|fig\.|[图表]) ?\d")
_WORD = re.compile(r"[^\W\d_]{2}")
_NOT_LETTERS = re.compile(r"[\W_]+")


def mark_headings(pages: Mapping[int, list[Block]], outline: Outline, body_size: float) -> None:
    found: list[tuple[Block, float, int | None]] = []
    for number, blocks in pages.items():
        listed = {key: level for title, level in outline.get(number, ()) for key in _keys(title)}
        for block, following in pairwise([*blocks, Block("")]):
            if not 0 < len(block.lines) <= 3 or len(block.markdown) > 400:
                continue
            text = unwrap(line.text for line in block.lines)
            size = round(block.lines[0].size * 2) / 2
            level = next((listed[key] for key in _keys(text) if key in listed), None) if listed else None
            if level or _stands_out(block, text, size / body_size, following):
                found.append((block, size, level))
    levels = _levels([(size, level) for _, size, level in found])
    for block, size, level in found:
        block.markdown = "#" * min(level or levels[size], 6) + " " + block.markdown.replace("\n", " ")
        block.is_item = False


def _keys(title: str) -> list[str]:
    """The outline and the page often differ in numbering, spacing and case."""
    numbering = _NUMBERING.match(title)
    forms = [title, title[numbering.end() :]] if numbering else [title]
    return [key for form in forms if (key := _NOT_LETTERS.sub("", form).casefold())]


def _stands_out(block: Block, text: str, scale: float, following: Block) -> bool:
    bold = all(line.bold for line in block.lines)
    if len(text) > 160 or not _WORD.search(text) or "…" in block.markdown or _CAPTION.match(text):
        return False
    if text.endswith(tuple(",;，；。")) or (text.endswith(".") and scale < 1.3):
        return False
    if scale >= 1.15:
        # Authors and dates are also set a little larger, but no text follows them.
        opens_text = len(following.markdown) > 80 or bool(_NUMBERING.match(text))
        return bold or scale >= 1.3 or (opens_text and "\n" not in block.markdown)
    if len(block.lines) > 1 or scale < 0.88 or text.endswith((":", "：")):
        return False
    # A far-off last number is a line of the table of contents.
    spans = block.lines[0].spans
    if len(spans) > 1 and spans[-1].x0 - spans[-2].x1 > 3 * spans[-1].size:
        return False
    numbered_capitals = text.isupper() and text[0] in "123456789IVX" and bool(_NUMBERING.match(text))
    return len(text) < 90 and (
        bold or numbered_capitals or bool(len(text) < 30 and _CHINESE_SECTION.match(text))
    )


def _levels(headings: list[tuple[float, int | None]]) -> dict[float, int]:
    """A size has the level that the outline gives it most often, or the one below the next larger size."""
    listed: dict[float, int] = {}
    for (size, level), _ in Counter(headings).most_common():
        if level:
            listed.setdefault(size, level)
    uses = Counter(size for size, _ in headings)
    levels: dict[float, int] = {}
    above = 0
    for size in sorted(uses, reverse=True):
        levels[size] = listed.get(size, above + 1)
        # The many sizes of a title page must not push the sections down.
        if not above or uses[size] > 1 or len(headings) < 8 or size in listed:
            above = levels[size]
    return levels
