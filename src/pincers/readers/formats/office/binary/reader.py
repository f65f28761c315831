"""Mends the old binary formats for the converter. Every change keeps the length of its stream."""

import io
import re
import struct
from collections.abc import Callable
from contextlib import suppress

import olefile

from pincers.markdown.escapes import escape
from pincers.readers.formats.office import marks
from pincers.readers.formats.office.binary import ppt, xls

_SUPERSCRIPT, _STRIKE = b"\x48\x2a\x01", b"\x37\x08\x01"
_HIDDEN = b"\x3c\x08\x01", b"\x3c\x08\x81"
_STRUCK = re.compile(r"~~(.+?)~~")


def is_encrypted(body: bytes) -> bool:
    """A password makes an old-style container of a new-style file."""
    return body.startswith(olefile.MAGIC) and "EncryptedPackage".encode("utf-16-le") in body


def read_binary(body: bytes, convert: Callable[[bytes], str]) -> tuple[str, list[str]]:
    """The Markdown, with its marks, and warnings."""
    markdown = convert(body)
    # The converter has accepted the file, so what it gave stands if the mending cannot follow the format.
    with suppress(OSError, LookupError, ValueError, struct.error), olefile.OleFileIO(body) as container:
        if container.exists("WordDocument"):
            return _read_word(body, container, markdown, convert)
        name = "Workbook" if container.exists("Workbook") else "PowerPoint Document"
        stream = bytearray(original := container.openstream(name).read())
        letters, warnings = (
            xls.mend_workbook(stream) if name == "Workbook" else (ppt.raised_letters(stream), [])
        )
        if stream != original:
            markdown = convert(_with_streams(body, {name: stream}))
        if letters and (borrowed := _borrow(stream, letters, markdown)):
            markdown = re.sub(
                f"[{''.join(map(chr, borrowed))}]+",
                lambda run: marks.enclosed(escape(run[0].translate(borrowed)), marks.RAISED),
                convert(_with_streams(body, {name: stream})),
            )
        return markdown, warnings
    return markdown, []


def _with_streams(body: bytes, streams: dict[str, bytearray]) -> bytes:
    buffer = io.BytesIO(body)
    with olefile.OleFileIO(buffer, write_mode=True) as container:
        for name, stream in streams.items():
            container.write_stream(name, bytes(stream))
        return buffer.getvalue()


def _borrow(stream: bytearray, letters: list[tuple[int, int]], text: str) -> dict[int, int]:
    """There is no room for marks, so raised characters take the codes of letters that the text lacks."""
    spare = [code for code in range(0xC0, 0x100) if chr(code) not in text]
    stand_ins: dict[int, int] = {}
    for position, width in letters:
        code = int.from_bytes(stream[position : position + width], "little")
        if code not in stand_ins and spare and 32 < code < 0xD800:
            stand_ins[code] = spare.pop()
        stream[position : position + width] = stand_ins.get(code, code).to_bytes(width, "little")
    return {stand_in: code for code, stand_in in stand_ins.items()}


def _read_word(
    body: bytes, container: olefile.OleFileIO, markdown: str, convert: Callable[[bytes], str]
) -> tuple[str, list[str]]:
    document = bytearray(container.openstream("WordDocument").read())
    table_name = f"{document[0x0B] >> 1 & 1}Table"
    table = bytearray(container.openstream(table_name).read())

    def with_struck(*formats: bytes) -> str:
        if not (used := [each for each in formats if each in document or each in table]):
            return markdown
        streams = {"WordDocument": document.copy(), table_name: table.copy()}
        for each in used:
            _strike(streams["WordDocument"], streams[table_name], each)
        is_same = streams == {"WordDocument": document, table_name: table}
        return markdown if is_same else convert(_with_streams(body, streams))

    warnings = ["The document has comments, which cannot be read from a .doc file."] * any(
        document[0x5C:0x60]
    )
    # A strike shows that there is hidden text, but not surely enough where to cut it out.
    warnings += [marks.HIDDEN_TEXT_KEPT] * (with_struck(*_HIDDEN) != markdown)
    if (raised := with_struck(_SUPERSCRIPT)) != markdown:
        struck = set(_STRUCK.findall(markdown))
        markdown = _STRUCK.sub(
            lambda run: run[0] if run[1] in struck else marks.enclosed(run[1], marks.RAISED), raised
        )
    return markdown, warnings


def _strike(document: bytearray, table: bytearray, format: bytes) -> None:
    """Turns a format into a strike, which the converter does keep."""
    start, length = struct.unpack_from("<II", document, 0xA2)  # The styles.
    table[start : start + length] = table[start : start + length].replace(format, _STRIKE)
    start, length = struct.unpack_from("<II", document, 0xFA)  # The pages of direct formatting.
    count = (length - 4) // 8
    for number in set(struct.unpack_from(f"<{count}I", table, start + 4 * count + 4)):
        page = 512 * (number & 0x3FFFFF)
        runs = document[page + 511]
        for offset in set(document[page + 4 * runs + 4 : page + 5 * runs + 4]) - {0}:
            position = page + 2 * offset + 1
            end = position + document[position - 1]
            while position + 2 < end:
                if document[position : position + 3] == format:
                    document[position : position + 3] = _STRIKE
                sizes = (1, 1, 2, 4, 2, 2, document[position + 2] + 1, 3)
                position += 2 + sizes[document[position + 1] >> 5]
