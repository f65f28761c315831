"""The order of the stages that turn positioned text into Markdown."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from pincers.readers.pdf.layout.blocks import Block, text_blocks, usual_leading
from pincers.readers.pdf.layout.cells import Table
from pincers.readers.pdf.layout.grids import cut_out_tables
from pincers.readers.pdf.layout.headings import Outline, mark_headings
from pincers.readers.pdf.layout.lines import SOFT_HYPHEN, join_spans
from pincers.readers.pdf.layout.order import is_jumbled, reading_order
from pincers.readers.pdf.layout.page import PageText
from pincers.readers.pdf.layout.running_lines import remove_running_lines
from pincers.readers.pdf.layout.tables import find_tables

_BROKEN_WORD = re.compile(rf"{SOFT_HYPHEN}(\w*)")
_LAST_WORD = re.compile(r"\w*$")


def to_markdown(pages: Mapping[int, PageText], outline: Outline) -> dict[int, str]:
    """The Markdown of each page, by its number."""
    body_size = _body_size(pages)
    remove_running_lines(pages, body_size)
    blocks = {number: list(_blocks(page)) for number, page in pages.items()}
    mark_headings(blocks, outline, body_size)
    return _mend_words({number: _joined(found) for number, found in blocks.items()})


def _body_size(pages: Mapping[int, PageText]) -> float:
    """The size of running text. Code and cells are often smaller, and can be more."""
    letters: Counter[float] = Counter()
    for page in pages.values():
        for span in page.spans:
            length = len(span.text)
            letters[span.size] += length * 8 if length > 40 and not span.mono else length
    return max(letters, key=letters.__getitem__, default=1)


def _blocks(page: PageText) -> Iterator[Block]:
    for part in cut_out_tables(page.spans, page.across, page.down):
        if isinstance(part, Table):
            yield Block(part.markdown())
            continue
        spans = part if page.ordered and not is_jumbled(part) else reading_order(part)
        leading = usual_leading(join_spans(spans))
        for piece in find_tables(spans):
            if isinstance(piece, list):
                yield from text_blocks(join_spans(piece), leading)
            else:
                yield Block(piece.markdown())


def _joined(blocks: list[Block]) -> str:
    pieces = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        pieces += ["\n" if before and before.is_item and block.is_item else "\n\n", block.markdown]
    return "".join(pieces[1:])


def _mend_words(texts: dict[int, str]) -> dict[int, str]:
    """Drops the hyphen of a word that was split over two lines, and keeps that of a compound."""
    if not any(SOFT_HYPHEN in text for text in texts.values()):
        return texts
    words = {word.strip(".,;:()") for word in set(" ".join(texts.values()).lower().split())}

    def mend(match: re.Match[str]) -> str:
        start = _LAST_WORD.search(match.string[max(match.start() - 24, 0) : match.start()])
        left, right = start[0].lower() if start else "", match[1].lower()
        both_words = min(len(left), len(right)) > 3 and left in words and right in words
        compound = left + right not in words and (both_words or f"{left}-{right}" in words)
        return "-" * compound + match[1]

    return {number: _BROKEN_WORD.sub(mend, text) for number, text in texts.items()}
