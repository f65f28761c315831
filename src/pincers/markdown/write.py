"""Writes code, links and tables, for readers that have no tree to render."""

import re
from collections.abc import Iterable, Sequence

from pincers.markdown.escapes import escape

_CELL, _ROW = "\x1f", "\x1e"


def fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
    return f"{fence}\n{code}\n{fence}"


def link(label: str, url: str) -> str:
    """`label` is Markdown already."""
    target = re.sub(r"[\s()<>\\]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), url)
    label = re.sub(r"\\.|[\[\]]", lambda match: "\\" + match[0][-1], label)
    return f"[{label}]({target})"


def picture(description: str) -> str:
    """What stands for an image where its address is left out."""
    return f"(image: {description})"


def table(rows: Iterable[Sequence[str]], *, escaped: bool = True) -> str:
    """A table headed by its first row. Short rows are not padded, so that the size stays linear."""
    # Cells are escaped all at once, between separators that printable text never holds.
    lines = list(map(_CELL.join, rows))
    width = 1 + max([line.rstrip(_CELL).count(_CELL) for line in lines])
    if lines[0].count(_CELL) >= width:  # Spreadsheets save empty columns to the right of the data.
        lines = [_CELL.join(line.split(_CELL, width)[:width]) for line in lines]
    lines[:1] = [lines[0] + _CELL * (width - 1 - lines[0].count(_CELL)), _CELL.join(["---"] * width)]
    cells = _ROW.join(lines)
    cells = (cells if escaped else escape(cells)).replace("|", "\\|").replace("\n", "<br>")
    return "| " + cells.replace(_CELL, " | ").replace(_ROW, " |\n| ") + " |"
