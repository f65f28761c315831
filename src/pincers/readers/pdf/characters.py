"""A page's characters as PDFium gives them, and the mending of what it gets wrong in their order."""

import ctypes
import re
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from pincers.readers.pdf import bitmaps
from pincers.readers.pdf.calls import each

Floats = NDArray[np.floating[Any]]
Codes = NDArray[np.uint32]
Indexes = NDArray[np.intp]

_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_MOST_ACCENTS = 500
_RIGHT_TO_LEFT_WORD = re.compile("[\u0591-\u05f2\u0610-\u061a\u0620-\u065f\u066e-\u06ef\u06fa-\u06ff]{2,}")
_LAM = 0x644


def read_codes(handle: Any) -> Codes:
    """One character for each of PDFium's indexes."""
    count = max(raw.FPDFText_CountChars(handle), 0)
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    if raw.FPDFText_GetText(handle, 0, count, buffer) == count + 1:
        codes = np.frombuffer(memoryview(buffer), np.uint16, count).astype("<u4")
    else:  # The text leaves out characters, which would shift every later one.
        codes = np.array(each("FPDFText_GetUnicode", ctypes.c_uint, handle, range(count)), "<u4")
        codes[codes > 0x10FFFF] = 0xFFFD
    text = as_text(codes)
    if bitmaps.shows_dingbats(text):
        codes = np.array(list(map(ord, text.translate(bitmaps.FROM_DINGBATS))), "<u4")
    return codes


def as_text(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


def name_signs(handle: Any, codes: Codes, indexes: list[int], signs: dict[int, str]) -> None:
    """Looks up the characters that came as their font's own codes."""
    for index, failed in zip(
        indexes, each("FPDFText_HasUnicodeMapError", ctypes.c_int, handle, indexes), strict=True
    ):
        if failed == 1 and (sign := signs.get(int(codes[index]))):
            codes[index] = ord(sign)


def ink_middles(handle: Any, indexes: list[int]) -> Floats:
    """The height of the middle of each character's ink."""
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    middles = []
    for index in indexes:
        raw.FPDFText_GetCharBox(handle, index, left, right, bottom, top)
        middles.append((bottom.value + top.value) / 2)
    return np.array(middles)


def join_accents(codes: Codes, indexes: Indexes, boxes: Floats, text: str) -> list[int]:
    """Gives each accent that TeX set on its own to the letter under it. Returns the accents' positions.

    `text` and `boxes` have one entry for each of `indexes`.
    """
    joined = []
    for match in list(_ACCENT.finditer(text))[:_MOST_ACCENTS]:
        left, bottom, right, top = boxes[match.start()].tolist()
        x, y = (left + right) / 2, (bottom + top) / 2
        # PDFium can put the accent at the end of its line.
        start = max(match.start() - 150, 0)
        near = boxes[start : match.end() + 150]
        under = (
            (near[:, 0] < x)
            & (x < near[:, 2])
            & (abs((near[:, 1] + near[:, 3]) / 2 - y) < 0.6 * (top - bottom))
        )
        for position in indexes[start + np.flatnonzero(under)].tolist():
            letter = chr(codes[position]).replace("ı", "i")
            if letter.isalpha() and len(accented := normalize("NFC", letter + _ACCENTS[match[0]])) == 1:
                codes[position] = ord(accented)
                joined.append(match.start())
                break
    return joined


def order_right_to_left(codes: Codes, indexes: Indexes, boxes: Floats, text: str) -> None:
    """Turns round the words that came from left to right, and ligatures such as lam-alef."""
    for word in _RIGHT_TO_LEFT_WORD.finditer(as_text(codes) if _RIGHT_TO_LEFT_WORD.search(text) else ""):
        first, end = np.searchsorted(indexes, word.span()).tolist()
        if end - first != len(word[0]):
            continue
        letters = codes[word.start() : word.end()]
        steps = np.diff(boxes[first:end, 0])
        if (steps > 0.01).sum() > (steps < -0.01).sum():
            letters[:], boxes[first:end] = letters[::-1].copy(), boxes[first:end][::-1].copy()
        elif (abs(steps) <= 0.01).any():
            for ligature in np.split(letters, np.flatnonzero(abs(steps) > 0.01) + 1):
                if ligature[-1] == _LAM:
                    ligature[:] = ligature[::-1].copy()
