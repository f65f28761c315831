"""The order of the stages that turn positioned text into Markdown."""

import re
from collections.abc import Collection, Iterator, Mapping

from pincers.markdown.escapes import escape, escape_start
from pincers.readers.pdf.layout.blocks import Block, boxed, text_blocks, usual_leading
from pincers.readers.pdf.layout.cells import Table
from pincers.readers.pdf.layout.continuation import join_tables
from pincers.readers.pdf.layout.formulas import cut_out_formulas, join_fractions
from pincers.readers.pdf.layout.grids import cut_out_tables
from pincers.readers.pdf.layout.headings import Outline, mark_headings
from pincers.readers.pdf.layout.lines import LOST, Line, Span, join_spans
from pincers.readers.pdf.layout.order import is_jumbled, reading_order
from pincers.readers.pdf.layout.page import PageText
from pincers.readers.pdf.layout.placement import place_strays
from pincers.readers.pdf.layout.rules import merged
from pincers.readers.pdf.layout.running_lines import remove_running_lines
from pincers.readers.pdf.layout.runs import find_tables
from pincers.readers.pdf.layout.spans import mend_spans, take_stamps
from pincers.readers.pdf.layout.styles import body_style
from pincers.readers.pdf.layout.words import mend_words

_PRIVATE = re.compile("[\ue000-\uf8ff]")
_HEADLESS = "\x1e"
"""Opens the text of a page that begins in the middle of a table."""


def to_markdown(
    pages: Mapping[int, PageText], outline: Outline, shown: Collection[int] = ()
) -> dict[int, str]:
    """The Markdown of each page, by its number. `join_pages` must join those that are `shown`."""
    body = body_style(pages.values())
    remove_running_lines(pages, body.size)
    blocks = {number: place_strays(list(_blocks(page)), body.size) for number, page in pages.items()}
    mark_headings(blocks, {number: page.height for number, page in pages.items()}, outline, body)
    join_tables(blocks, shown, body.size)
    return mend_words({number: _PRIVATE.sub(LOST, _joined(found)) for number, found in blocks.items()})


def join_pages(texts: Mapping[int, str]) -> str:
    """Within a table a page's marker is a row, since any other line would end the table."""
    return "".join(
        f"\n| <!-- page {number} --> |\n{text[1:]}"
        if text.startswith(_HEADLESS)
        else f"\n\n<!-- page {number} -->\n\n{text}"
        for number, text in texts.items()
    ).lstrip()


def _blocks(page: PageText) -> Iterator[Block]:
    spans, stamps = take_stamps(page.spans)
    page.spans = join_fractions(mend_spans(spans), page.across)
    page.across, page.down, page.shades = merged(page.across), merged(page.down), sorted(page.shades)
    for part in cut_out_tables(page):
        if isinstance(part, Table):
            yield from _table_blocks(part)
        else:
            yield from _flow_blocks(
                part if page.ordered and not is_jumbled(part) else reading_order(part), page
            )
    for stamp in stamps:
        yield Block(escape_start(escape(stamp.text)))


def _flow_blocks(spans: list[Span], page: PageText) -> Iterator[Block]:
    lines = join_spans(spans)
    leading = usual_leading(lines)
    for stretch in cut_out_formulas(lines):
        if isinstance(stretch, Line):
            yield boxed(Block(f"$${stretch.text}$$", is_formula=True), [stretch])
            continue
        for piece in find_tables(stretch, page):
            if isinstance(piece, Table):
                yield from _table_blocks(piece)
            else:
                yield from text_blocks(lines if len(piece) == len(spans) else join_spans(piece), leading)


def _table_blocks(table: Table) -> Iterator[Block]:
    yield from text_blocks(table.above, 1.4)
    yield boxed(
        Block(table.markdown(), table=table), [line for row in table.rows for cell in row for line in cell]
    )
    yield from text_blocks(table.below, 1.4)


def _joined(blocks: list[Block]) -> str:
    pieces = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        pieces += ["\n" if before and before.is_item and block.is_item else "\n\n", block.markdown]
    return _HEADLESS * (bool(blocks) and blocks[0].is_headless) + "".join(pieces[1:])
