"""The records of an .xls workbook, as [MS-XLS] describes them."""

import struct
from bisect import bisect
from collections import Counter
from collections.abc import Iterator

from pincers.readers.formats.office.sheets import sheet_warnings


def _records(stream: bytearray) -> Iterator[tuple[int, int, int]]:
    """The type, start and end of each of a workbook's records."""
    position = 0
    while position + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, position)
        yield kind, position + 4, (position := position + 4 + length)


_FONT, _SHEET, _STRINGS, _CONTINUE, _ROW, _COLUMNS = 0x31, 0x85, 0xFC, 0x3C, 0x208, 0x7D
_LINK = 0x1B8


def mend_workbook(stream: bytearray) -> tuple[list[tuple[int, int]], list[str]]:
    """Shows hidden rows and columns. Returns the position and width of each raised letter, and warnings."""
    counts: Counter[str] = Counter()
    hidden, raised_fonts = [], []
    strings: list[tuple[int, int]] = []
    for kind, start, end in _records(stream):
        if kind == _ROW and stream[start + 12] & 0x20:
            stream[start + 12] ^= 0x20
            counts["row"] += 1
        elif kind == _COLUMNS and stream[start + 8] & 1:
            stream[start + 8] ^= 1
            first, last = struct.unpack_from("<HH", stream, start)
            counts["column"] += last - first + 1 if last < 255 else 0
        elif kind == _SHEET and stream[start + 4] & 3:
            hidden.append(
                stream[start + 8 : end].decode("utf-16-le" if stream[start + 7] else "latin-1", "replace")
            )
        elif kind == _LINK:
            counts["link"] += stream[start + 28] & 1  # Without this flag, it only jumps to another cell.
        elif kind == _FONT:
            raised_fonts.append(stream[start + 8] == 1)
        elif kind == _STRINGS or (kind == _CONTINUE and strings and strings[-1][1] == start - 4):
            strings.append((start, end))
    raised_fonts.insert(4, False)  # The format has no font 4.
    fonts = {index for index, is_raised in enumerate(raised_fonts) if is_raised}
    letters = list(_raised_letters(stream, strings, fonts)) if strings and fonts else []
    return letters, sheet_warnings(counts, hidden)


def _raised_letters(
    stream: bytearray, records: list[tuple[int, int]], fonts: set[int]
) -> Iterator[tuple[int, int]]:
    """The shared strings run on from record to record, and each says anew how wide their letters are."""
    ends = [end for _, end in records]
    position = records[0][0] + 8

    def skip(position: int, count: int) -> int:
        """Past so many bytes, and the headers of the records between."""
        while (index := bisect(ends, position - 1)) < len(ends) - 1 and position + count >= ends[index]:
            count, position = count - (ends[index] - position), ends[index] + 4
        return position + count

    while position < ends[-1]:
        length, flags = struct.unpack_from("<HB", stream, position)
        position += 3
        runs = struct.unpack_from("<H", stream, position)[0] if flags & 8 else 0
        position += 2 * bool(flags & 8)
        extra = struct.unpack_from("<I", stream, position)[0] if flags & 4 else 0
        position += 4 * bool(flags & 4)
        width, letters = 1 + (flags & 1), []
        while length:
            end = ends[bisect(ends, position - 1)]
            if position + width > end:
                width, position = 1 + (stream[end + 4] & 1), end + 5
                continue
            count = min(length, (end - position) // width)
            letters += [(position + width * n, width) for n in range(count if runs else 0)]
            length, position = length - count, position + width * count
        changes = []
        for _ in range(runs):
            changes.append(struct.unpack_from("<HH", stream, position := skip(position, 0)))
            position += 4
        for (first, font), (last, _) in zip(changes, [*changes[1:], (len(letters), 0)], strict=False):
            if font in fonts:
                yield from letters[first:last]
        position = skip(position, extra)
