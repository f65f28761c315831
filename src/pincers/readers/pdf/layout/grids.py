"""Tables that are drawn with lines."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from pincers.readers.pdf.layout.cells import Table, is_figure, split_stacked
from pincers.readers.pdf.layout.lines import Line, Span, join_spans

# Strokes nearer than this, in points, are one line.
_NEAR = 3.0
# More lines than this in one direction are a drawing.
_MOST_RULES = 400


class Rule(NamedTuple):
    """A straight line, `at` one coordinate and from `start` to `end` in the other."""

    at: float
    start: float
    end: float

    def reaches(self, position: float) -> bool:
        return self.start - _NEAR <= position <= self.end + _NEAR


def cut_out_tables(spans: list[Span], across: list[Rule], down: list[Rule]) -> Iterator[list[Span] | Table]:
    """Stretches of text and tables. A table stands where its first span stood."""
    tables: dict[int, Table] = {}
    owner: dict[int, int] = {}
    for grid in sorted(_grids(_merged(across), _merged(down)), key=_Grid.area):
        inside = [span for span in spans if grid.holds(span) and id(span) not in owner]
        if table := grid.table(inside):
            tables[id(grid)] = table
            owner |= dict.fromkeys(map(id, inside), id(grid))
    for key, stretch in groupby(spans, lambda span: owner.get(id(span))):
        if key is None:
            yield list(stretch)
        elif key in tables:
            yield tables.pop(key)


class _Grid:
    def __init__(self, across: list[Rule], down: list[Rule]) -> None:
        # The ends of the rules stand in for a frame that is not drawn.
        sides = [min(rule.start for rule in across), max(rule.end for rule in across)]
        ends = [min(rule.start for rule in down), max(rule.end for rule in down)]
        self.xs, self.walls = _tracks([*down, *(Rule(side, 0, 0) for side in sides)])
        self.ys, self.floors = _tracks([*across, *(Rule(end, 0, 0) for end in ends)])

    def area(self) -> float:
        return (self.xs[-1] - self.xs[0]) * (self.ys[-1] - self.ys[0])

    def holds(self, span: Span) -> bool:
        middle = span.y - 0.3 * span.size
        return self.ys[0] < middle < self.ys[-1] and self.xs[0] < (span.x0 + span.x1) / 2 < self.xs[-1]

    def table(self, spans: list[Span]) -> Table | None:
        cells: dict[tuple[int, int], list[Span]] = {}
        for span in spans:
            cells.setdefault(self._cell(span), []).append(span)
        rows, columns = (sorted({place[axis] for place in cells}) for axis in (0, 1))
        # A box around text has one column, and a chart's grid is mostly empty.
        if len(columns) < 2 or len(cells) < 0.25 * len(rows) * len(columns):
            return None
        table = [
            part
            for row in rows
            for part in split_stacked([join_spans(cells.get((row, column), ())) for column in columns])
        ]
        # Where only some columns have a line between them, white space tells more than the lines.
        crowded = sum(any(_has_figures_apart(line) for cell in row for line in cell) for row in table)
        return Table(table) if len(table) > 1 and crowded <= len(table) / 2 else None

    def _cell(self, span: Span) -> tuple[int, int]:
        """Text in a merged cell belongs to its top left part."""
        x, y = (span.x0 + span.x1) / 2, span.y - 0.3 * span.size
        row, column = bisect(self.ys, y) - 1, bisect(self.xs, x) - 1
        while column and not any(rule.reaches(y) for rule in self.walls[column]):
            column -= 1
        while row and not any(rule.reaches(x) for rule in self.floors[row]):
            row -= 1
        return row, column


def _has_figures_apart(line: Line) -> bool:
    return len(line.spans) > 1 and sum(map(is_figure, join_spans(line.spans, 0.9))) > 1


def _grids(across: list[Rule], down: list[Rule]) -> Iterator[_Grid]:
    """Each set of rules that touch each other."""
    if max(len(across), len(down)) > _MOST_RULES:
        return
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for wall in down:
        floors = {floor for floor in across if floor.reaches(wall.at) and wall.reaches(floor.at)}
        walls = [wall]
        for group in [group for group in groups if not floors.isdisjoint(group[0])]:
            groups.remove(group)
            floors |= group[0]
            walls += group[1]
        if floors:
            groups.append((floors, walls))
    for floors, walls in groups:
        yield _Grid(list(floors), walls)


def _tracks(rules: Iterable[Rule]) -> tuple[list[float], list[list[Rule]]]:
    """The distinct positions of rules, and the rules at each."""
    positions: list[float] = []
    members: list[list[Rule]] = []
    for rule in sorted(rules):
        if not positions or rule.at - positions[-1] > _NEAR:
            positions.append(rule.at)
            members.append([])
        members[-1].append(rule)
    return positions, members


def _merged(rules: list[Rule]) -> list[Rule]:
    """Joins the pieces in which a line was drawn, one for each cell."""
    merged: list[Rule] = []
    for at, pieces in zip(*_tracks(rules), strict=True):
        pieces.sort(key=lambda rule: rule.start)
        _, start, end = pieces[0]
        for piece in pieces:
            if piece.start > end + _NEAR:
                merged.append(Rule(at, start, end))
                start = piece.start
            end = max(end, piece.end)
        merged.append(Rule(at, start, end))
    return [rule for rule in merged if rule.end - rule.start > 2 * _NEAR]
