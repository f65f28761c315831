"""JSON, indented token by token so that numbers, order and repeated keys stay as they were sent."""

import re

import msgspec

from pincers.printable import printable
from pincers.readers.document import Document

# Indentation grows with the square of the depth.
_MAX_DEPTH = 40
_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
# Quotes, backslashes, controls and lone surrogates stay escaped.
_STAYS_ESCAPED = "00[01]|0022|005c|202[89]|d[89a-f]"
_ESCAPE = rf"u(?i:(?!{_STAYS_ESCAPED})[0-9a-f]{{4}}|d[89ab][0-9a-f]{{2}}\\ud[c-f][0-9a-f]{{2}})"
_ESCAPES = re.compile(rf"(\\(?:\\|{_ESCAPE}(?:\\{_ESCAPE})*+))")


def read_json(text: str, media_type: str) -> Document | None:
    """None when the text is not one JSON value."""
    data = text.encode()
    deep = _is_deep(data)
    if deep and not text.rstrip().endswith(("]", "}")):
        return None
    try:
        formatted = text if deep else msgspec.json.format(data).decode()
    except (msgspec.DecodeError, RecursionError):
        return None
    warnings = [f"The JSON is not indented: it is nested over {_MAX_DEPTH} deep."] if deep else []
    return Document(_unescape(formatted), media_type, "json", warnings=warnings)


def _is_deep(data: bytes) -> bool:
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = data.translate(_BRACKETS, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])
    for depth in range(_MAX_DEPTH):
        if b"[]" not in brackets:
            return depth + brackets.count(b"[") > _MAX_DEPTH
        brackets = brackets.replace(b"[]", b"")
    return b"[" in brackets


def _unescape(text: str) -> str:
    if "\\u" not in text:
        return text
    parts = _ESCAPES.split(text)
    # An escaped backslash is matched only to step over it: doubled here, it decodes to itself.
    runs = '","'.join(parts[1::2]).replace("\\\\", "\\\\\\\\")
    if runs:
        decoded = msgspec.json.decode(f'["{runs}"]')
        # Invisible characters stay escaped too, since they would be removed from the text.
        if printable(together := " ".join(decoded)) != together:
            decoded = [
                run if printable(run) == run else sent for run, sent in zip(decoded, parts[1::2], strict=True)
            ]
        parts[1::2] = decoded
    return "".join(parts)
