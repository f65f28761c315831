"""Mends RTF for the converter: hidden and raised text, symbol fonts and comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pincers.readers.formats.office import marks
from pincers.readers.formats.office.comments import Piece, after_words
from pincers.readers.symbols import Table, signs_of

_TOKEN = re.compile(r"\\([a-z]++)(-?\d++)? ?|\\'[\da-fA-F]{2}|\\.|[{}]|[^\\{}]++", re.DOTALL)
# A character comes with its stand-in for old readers, and a group with the word that says what it is.
_PIECE = re.compile(
    r"\\u(?P<code>-?\d++) ?(?:\\'[\da-fA-F]{2}|[^\\{}])?"
    r"|\{(?=\s*+(?P<optional>\\\*)?\s*+\\(?P<group>[a-z]++))|[\r\n]++|[^\\{}\r\n]++"
    r"|\\(?P<word>[a-z]++)(?:-?\d++)? ?|\\'[\da-fA-F]{2}|\\.|.",
    re.DOTALL,
)
_FONT = re.compile(r"\{\\f(\d++)(?:\\[a-z]++-?\d*+ ?|\{[^{}]*+\})*+\s*+([^\\{};]++)")
_NOTE = re.compile(
    r"\{\\\*\\atnauthor ([^{}]*+)\}((?:[^{}]|\{[^{}]*+\}){0,200}?)\{\\\*\\annotation\b ?"
    r"|\{\\\*\\annotation\b ?"
)
_HIDES = re.compile(r"\\v(?![a-z0])")
_SIGNS = frozenset(
    {"tab", "line", "bullet", "emdash", "endash", "lquote", "rquote", "ldblquote", "rdblquote", "chftn"}
)
_SHIFTS = {"super": marks.RAISED, "up": marks.RAISED, "sub": marks.LOWERED, "dn": marks.LOWERED}
_NOT_TEXT = frozenset(
    {"fonttbl", "stylesheet", "listtable", "listtext", "pntext", "pict", "object", "fldinst", "info"}
)
_ENDS = frozenset({"par", "cell", "row", "line", "footnote", "chftn"})
_GAPS = _ENDS | {"tab", "sect", "page", "nestcell", "emdash", "emspace", "enspace"}


class _State(NamedTuple):
    shift: marks.Pair | None = None
    signs: Table | None = None
    is_text: bool = True
    closing: str = ""
    """What goes before the brace that ends this group."""


def mend_rtf(body: bytes) -> tuple[bytes, list[str]]:
    source = body.decode("latin-1")
    fonts = {number: signs for number, name in _FONT.findall(source[:200_000]) if (signs := signs_of(name))}
    hides = bool(_HIDES.search(source))
    if not (fonts or hides or re.search(r"\\(?:super|sub|up\d|dn\d|annotation)", source)):
        return body, []
    if "\\bin" in source:
        return body, [marks.HIDDEN_TEXT_KEPT] * hides
    source, notes = _NOTE.subn(_open_note, source)
    source, had_hidden = _without_hidden(source) if hides else (source, False)
    if notes:
        source = after_words(_pieces(source))
    return _with_marks(source, fonts).encode("latin-1"), [marks.HIDDEN_TEXT] * had_hidden


def _without_hidden(source: str) -> tuple[str, bool]:
    """Also says whether there was any."""
    kept, was_found = [], False
    states = [(False, True)]  # Whether each open group is hidden, and whether it is text.
    for piece in _PIECE.finditer(source):
        text, word, group = piece[0], piece["word"], piece["group"]
        is_hidden, is_text = states[-1]
        if text == "{":
            is_aside = bool(piece["optional"]) or group in _NOT_TEXT
            is_text = group in ("footnote", "shptxt") or (is_text and not is_aside)
            states.append((is_hidden and group != "pincersnote", is_text))
        elif text == "}":
            del states[max(len(states) - 1, 1) :]
        elif word in ("v", "plain"):
            states[-1] = word == "v" and text.rstrip() != "\\v0", is_text
        elif is_hidden and word == "footnote":
            text, was_found = "\\*\\pincershidden ", True  # The converter skips an unknown group.
        elif is_hidden and is_text and (word in _SIGNS if word else text.strip("\r\n") not in ("", "\\*")):
            was_found = was_found or bool(not word and text.strip())
            text = "{}"  # The control word before it must still end here.
        kept.append(text)
    return "".join(kept), was_found


def _with_marks(source: str, fonts: dict[str, Table]) -> str:
    pieces: list[str] = []
    states = [_State()]
    marked = None
    is_fallback = False
    for token in _TOKEN.finditer(source):
        text, word, state = token[0], token[1], states[-1]
        is_ink = state.is_text and (
            word == "u" or (not word and text not in "{}" and bool(text.strip("\r\n")))
        )
        # The character after \u is the stand-in for old readers, and nothing may come between them.
        if (is_ink and not is_fallback and text != "\\*") or (marked and (word in _ENDS or text == "}")):
            wanted = state.shift if is_ink else None
            if wanted != marked:
                pieces.append(_unicode((marked[1] if marked else "") + (wanted[0] if wanted else "")))
                marked = wanted
        if is_ink and state.signs and not word and not is_fallback and text != "\\*":
            letters = chr(int(text[2:], 16)) if text.startswith("\\'") else text.lstrip("\\").strip("\r\n")
            text = _unicode(letters.translate(state.signs))
        elif word == "u" and state.signs and token[2] and (sign := state.signs.get(int(token[2]) % 0x10000)):
            text = f"\\u{ord(sign) if sign <= chr(0x7FFF) else 0xFFFD - 0x10000} "
        is_fallback = word == "u"
        if text == "{":
            states.append(state._replace(closing=""))
        elif text == "}" and len(states) > 1:
            text = states.pop().closing + text
        else:
            states[-1] = _after(state, text, word, token[2], fonts)
        pieces.append(text)
    return "".join(pieces)


def _pieces(source: str) -> Iterator[Piece]:
    """A group that is not running text, such as a comment, is one piece."""
    # In Chinese and Japanese code pages, an escaped byte is half of a character.
    byte = " " if re.search(r"\\ansicpg9(?:32|36|50)", source[:1000]) else "x"
    start = depth = 0
    kind: str | None = ""
    for piece in _PIECE.finditer(source):
        text, group = piece[0], piece["group"]
        if depth:
            depth += (text == "{") - (text == "}")
            if not depth:
                yield Piece(source[start : piece.end()], kind)
        elif piece["optional"] or group in _NOT_TEXT or group in ("pincersnote", "footnote"):
            start, depth = piece.start(), 1
            kind = None if group == "pincersnote" else " " * (group == "footnote")
        elif piece["code"]:
            yield Piece(text, chr(int(piece["code"]) % 0x10000))
        elif text.startswith("\\'"):
            yield Piece(text, byte)
        elif text[0] in "\\{}\r\n":
            yield Piece(text, " " * (piece["word"] in _GAPS or text in ("\\~", "\\\n", "\\\r")))
        else:
            yield Piece(text, text)
    if depth:
        yield Piece(source[start:])


def _after(state: _State, text: str, word: str | None, number: str | None, fonts: dict[str, Table]) -> _State:
    if word in _SHIFTS:
        return state._replace(shift=None if number == "0" else _SHIFTS[word])
    if word == "pincersnote":
        return _State(closing=_unicode(marks.ASIDE[1]))
    if word in ("plain", "footnote"):
        return state._replace(shift=None, signs=None)
    if word == "nosupersub":
        return state._replace(shift=None)
    if word == "f":
        return state._replace(signs=fonts.get(number or ""))
    return state._replace(is_text=False) if word in _NOT_TEXT or text == "\\*" else state


def _open_note(note: re.Match[str]) -> str:
    """Makes an ordinary group of a comment. The converter passes over our own control word."""
    author = f" by {note[1]}" if note[1] else ""
    return f"{note[2] or ''}{{\\pincersnote\\plain{_unicode(marks.ASIDE[0])}Comment{author}: "


def _unicode(text: str) -> str:
    units = memoryview(text.encode("utf-16-le")).cast("h")
    return "{\\uc0" + "".join(f"\\u{unit} " for unit in units) + "}"
