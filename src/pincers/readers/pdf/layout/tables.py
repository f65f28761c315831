"""Tables without lines, which show in phrases that stand side by side, row after row."""

import math
import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from pincers.readers.pdf.layout.cells import Rows, Table, is_figure, split_stacked
from pincers.readers.pdf.layout.lines import Line, Span, join_spans, overlapping

_CELL_GAP = 0.6
_MARKER = re.compile(r"[^\w\s]|[\ue000-\uf8ff]|o|[(\[]?\w{1,3}[.)]|\[[\w+]{1,12}\]")
_SECTION_NUMBER = re.compile(rf"{_MARKER.pattern}|(?:\d{{1,2}}|[A-Z])(?:\.\d{{1,2}})*\.?")


class _Row:
    """Phrases that were written side by side, the wrapped lines of a cell included."""

    def __init__(self, phrase: Line) -> None:
        self.phrases = [phrase]
        self.top = self.bottom = phrase.y
        self.size = phrase.size

    def add(self, phrases: list[Line]) -> None:
        self.phrases += phrases
        for phrase in phrases:
            self.top, self.bottom = min(self.top, phrase.y), max(self.bottom, phrase.y)

    def width(self) -> int:
        """The number of cells. A list item, a numbered heading and a line of code count as one."""
        if len(self.phrases) == 1 or all(phrase.mono for phrase in self.phrases):
            return 1
        cells = len(overlapping(self.phrases))
        marker = _SECTION_NUMBER if self.phrases[-1].bold else _MARKER
        return 1 if cells == 2 and marker.fullmatch(self.phrases[0].text) else cells


def find_tables(spans: list[Span]) -> Iterator[list[Span] | Table]:
    """Stretches of text and tables, by turns."""
    rows = _rows(join_spans(spans, _CELL_GAP))
    widths = [row.width() for row in rows]
    text: list[Span] = []
    start = 0
    while start < len(rows):
        end = _table_end(rows, widths, start) if widths[start] > 1 else start + 1
        if widths[start] > 1 and (table := _table(rows[start:end], widths[start:end])):
            yield text
            yield table
            text = []
        else:
            text += [span for row in rows[start:end] for phrase in row.phrases for span in phrase.spans]
        start = end
    yield text


def _rows(phrases: list[Line]) -> list[_Row]:
    rows: list[_Row] = []
    for phrase in phrases:
        if rows:
            row = rows[-1]
            last = row.phrases[-1]
            if phrase.y < row.bottom + 0.75 * phrase.size:
                if phrase.x0 >= last.x1 and (count := _rows_beside(rows, phrase)):
                    for wrapped in rows[len(rows) - count + 1 :]:
                        rows[-count].add(wrapped.phrases)
                    del rows[len(rows) - count + 1 :]
                    rows[-1].add([phrase])
                    continue
                if phrase.y > last.y and phrase.x0 > row.phrases[0].x1:
                    row.add([phrase])
                    continue
        rows.append(_Row(phrase))
    return rows


def _rows_beside(rows: list[_Row], phrase: Line) -> int:
    """How many of the last rows are the cell to the left of `phrase`; 0 if it starts a column of text."""
    count = 0
    for row in reversed(rows[-80:]):
        if row.bottom < phrase.y - 0.75 * phrase.size:
            break
        last = row.phrases[-1]
        if last.x1 > phrase.x0 or (row.top - phrase.y > 10 * phrase.size and last.ems > 14):
            return 0
        count += 1
    return count if count and rows[-count].top - phrase.y < 6 * phrase.size else 0


def _table_end(rows: list[_Row], widths: list[int], start: int) -> int:
    """Where the rows stop following each other closely, or running text begins."""
    end = start + 1
    columns = overlapping(rows[start].phrases)
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[index - 1]
        drop = (row.top - above.bottom) / row.size
        if not 0 < drop < 3.2 or not 0.8 < row.size / above.size < 1.25 or index - end > 8:
            break
        if widths[index] > 1:
            end = index + 1
            if widths[index] >= len(columns):
                columns = overlapping(row.phrases)
            continue
        left, right = row.phrases[0].x0, row.phrases[-1].x1
        if left < columns[0][1] and right > columns[1][0]:
            break
        if end == index and left > columns[0][1] and drop < 1.5:
            end += 1  # The last cell wraps.
    return end


def _table(rows: list[_Row], widths: list[int]) -> Table | None:
    # Headers that span columns must not join them, so only the fuller rows set the columns.
    usual = median_low([width for width in widths if width > 1])
    full = [row for row, width in zip(rows, widths, strict=True) if width >= usual]
    columns = overlapping((phrase for row in full for phrase in row.phrases), 0.4 * rows[0].size)
    if len(columns) < max(2, 0.7 * usual):
        return None
    gutters = [(left[1] + right[0]) / 2 for left, right in pairwise(columns)]
    table: Rows = []
    for row in rows:
        cells: list[list[Span]] = [[] for _ in columns]
        for phrase in row.phrases:
            cells[_column(phrase, columns, gutters)] += phrase.spans
        table.append([join_spans(cell) for cell in cells])
    if len(columns) > max(widths):
        _join_headers(table)
    table = [part for row in _join_wrapped(table, rows) for part in split_stacked(row)]
    filled = sum(sum(map(bool, row)) > 1 for row in table)
    # Two rows can line up by chance, unless a bold header or wide gutters speak for a table.
    narrowest = min(right[0] - left[1] for left, right in pairwise(columns))
    bold_header = [all(phrase.bold for phrase in row.phrases) for row in rows[:2]] == [True, False]
    convincing = bold_header or (len(columns) > 2 and narrowest > rows[0].size)
    return Table(table) if filled >= (2 if convincing else 3) else None


def _column(phrase: Line, columns: list[list[float]], gutters: list[float]) -> int:
    """The first column whose middle the phrase covers. A long header can begin far left of its figures."""
    for index in range(bisect(gutters, phrase.x0), bisect(gutters, phrase.x1) + 1):
        if phrase.x0 < sum(columns[index]) / 2 < phrase.x1:
            return index
    return bisect(gutters, min(phrase.x0 + phrase.size, (phrase.x0 + phrase.x1) / 2))


def _join_headers(table: Rows) -> None:
    """A header set to the left and its figures set to the right look like two columns."""
    for left in reversed(range(len(table[0]) - 1)):
        filled = [[index for index, row in enumerate(table) if row[left + side]] for side in (0, 1)]
        head, body = sorted(filled)
        title = table[0][left] or table[0][left + 1]
        if title and not is_figure(title[0]) and head and len(body) > 1 and head[-1] < body[0] <= 3:
            for row in table:
                row[left] += row.pop(left + 1)


def _join_wrapped(table: Rows, rows: list[_Row]) -> Rows:
    """Gives a partly filled row to the neighbour that it is clearly nearer to."""
    drops = [math.inf, *(low.top - high.bottom for high, low in pairwise(rows)), math.inf]
    joined: Rows = []
    awaited = False
    for index, cells in enumerate(table):
        filled = [cell for cell in cells if cell]
        partial = len(filled) == 1 or not cells[0]
        above, below, line = drops[index], drops[index + 1], 1.5 * rows[index].size
        goes_on = len(filled) == 1 and (not cells[0] or filled[0][0].text[0].islower())
        nearer_above = above < 0.85 * below < math.inf or (goes_on and above < 1.1 * below)
        wraps = awaited or (partial and above < line and nearer_above)
        if wraps and not any(
            high and low and is_figure(high[-1]) and is_figure(low[0])
            for high, low in zip(joined[-1], cells, strict=True)
        ):
            for cell, more in zip(joined[-1], cells, strict=True):
                cell.extend(more)
        else:
            joined.append(cells)
        awaited = index > 0 and partial and below < min(line, 0.85 * above)
    return joined
