"""What ruled and unruled tables share: cells of lines, and their Markdown."""

import re
from typing import NamedTuple

from pincers.markdown.write import table
from pincers.readers.pdf.layout.lines import Line, unwrap

Cell = list[Line]
Rows = list[list[Cell]]

_NUMBER = re.compile(r"[-+−–(<>$€£¥ ]*\d[\d.,% )]*|[-–—]")


class Table(NamedTuple):
    rows: Rows

    def markdown(self) -> str:
        return table([[unwrap(map(Line.markdown, cell)) for cell in row] for row in self.rows])


def split_stacked(row: list[Cell]) -> Rows:
    """A row whose cells are stacks of figures is many rows with nothing drawn between them."""
    stacks = [cell for cell in row if len(cell) > 1]
    figures = [cell for cell in stacks if sum(map(is_figure, cell)) > max(1, 0.6 * len(cell))]
    if len(stacks) < 2 or not figures:
        return [row]
    rows: Rows = []
    baseline = 0.0
    placed = sorted(
        ((line, index) for index, cell in enumerate(row) for line in cell), key=lambda at: at[0].y
    )
    for line, index in placed:
        if not rows or line.y - baseline > 0.6 * line.size:
            rows.append([[] for _ in row])
            baseline = line.y
        rows[-1][index].append(line)
    return rows


def is_figure(line: Line) -> bool:
    return bool(_NUMBER.fullmatch(line.spans[0].text))
