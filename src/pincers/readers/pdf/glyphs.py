"""A page's characters, gathered into spans of one style."""

import ctypes
import re
from contextlib import closing
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import PdfPage, raw

from pincers.readers.pdf import bitmaps
from pincers.readers.pdf.calls import each, each_floats, function
from pincers.readers.pdf.drawings import Box, read_links
from pincers.readers.pdf.layout.grids import Rule
from pincers.readers.pdf.layout.lines import Span
from pincers.readers.pdf.layout.page import PageText

Floats = NDArray[np.floating[Any]]

_BOLD = re.compile(
    rb"bold|black|heavy|demi|-medi\b|-mediital|(?:cm|sf|ec)(?:ss)?(?:bx|sx)|cmb\d|[-.]bd?\b|TB\b",
    re.IGNORECASE,
)
_MONO = re.compile(
    rb"mono(?!type)|courier|consol|menlo|monaco|typewriter|monl|(?:cm|sf|tx|ec)(?:sl|i)?tt|(?<!uni)code",
    re.IGNORECASE,
)
# PDFium marks a hyphen at a line's end with a code of its own.
_SPELLED_OUT = {"\x02": "-", "\ufffe": "-", "\xad": "-", "\r\n": " ", "\n": " ", "\xa0": " "} | {
    "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"
}  # fmt: skip
_ODD = re.compile("\r\n|[\x00-\x1f\xa0\xad\ufffeﬀ-ﬄ\ud800-\udfff]")
# TeX sets an accent as a character of its own, before the letter.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}
_LOOSE_ACCENT = re.compile("([¨´ˆ˜ˇ])((?<=[¨´ˆ])[aeiouAEIOU]|(?<=˜)[anoANO]|(?<=ˇ)[cerszCERSZ])")
_IS_INK = np.array([code == 2 or code > 32 or code in bitmaps.CODES for code in range(34)])
_SPAN_GAP = 0.55
_COSINES, _SINES = np.array([1, 0, -1, 0], np.float32), np.array([0, 1, 0, -1], np.float32)


def read_text(page: PdfPage, strokes: list[Box]) -> PageText:
    """The page, turned so that most of its text runs from left to right."""
    with closing(page.get_textpage()) as characters:
        handle = characters.raw
        text, codes = _text(handle)
        indexes = np.flatnonzero(_IS_INK[np.minimum(codes, 33)] & (codes != 0xA0) & (codes != 0x3000))
        boxes = each_floats("FPDFText_GetLooseCharBox", 4, handle, indexes.tolist())[:, (0, 3, 2, 1)]
        frame = page.get_bbox()
        shown = _inside(boxes, frame)
        indexes, boxes = indexes[shown], boxes[shown]
        if not len(indexes):
            return PageText([], page.get_height())
        fonts, sizes, origins, turns = _styles(handle, indexes)
    page_turn = np.bincount(turns).argmax()
    _, _, top, bottom = (float(side[0]) for side in _upright(np.array([frame]), page_turn))
    x0, x1, high, low = _upright(boxes, turns)
    y = _upright(np.hstack([origins, origins]), turns)[2] - top
    # Bitmap fonts state no useful size.
    odd = (sizes < 0.25 * (low - high)) | (sizes < 1) | (sizes > 500)
    if odd.any():
        sizes = np.where(odd, max(round(1.4 * float(np.median((low - high)[odd]))), 1), sizes)
    across, down = _rules(strokes, page_turn, top)
    urls, linked = _links(page, boxes)

    gaps = np.maximum(x0[1:] - x1[:-1], x0[:-1] - x1[1:]) / sizes[1:]
    breaks = (gaps > _SPAN_GAP) | (np.abs(np.diff(y)) > 0.1 * sizes[1:]) | (np.diff(indexes) > 4)
    for values in (fonts, sizes, linked):
        breaks |= values[1:] != values[:-1]
    if down:
        breaks |= (np.diff(np.searchsorted(sorted({rule.at for rule in down}), (x0 + x1) / 2)) != 0) & (
            gaps > 0.1
        )
    starts = np.flatnonzero(np.concatenate([[True], breaks]))
    ends = np.append(starts[1:], len(indexes)) - 1
    spaced = np.concatenate([[True], (gaps > 0.15) | ((codes[indexes[1:] - 1] == 32) & (gaps > 0.05))])

    names = {font: _name(font) for font in set(fonts[starts].tolist())}
    looks = {font: (bool(_BOLD.search(name)), bool(_MONO.search(name))) for font, name in names.items()}
    # In any other font than a bitmap one, a control code is a sign that is lost, and leaves a space.
    lost = (codes[indexes] < 32) & (codes[indexes] != 2)
    for font in (font for font, name in names.items() if not name):
        lost &= fonts != font
        looks[font] = False, bitmaps.is_typewriter(codes[indexes[fonts == font]], (x1 - x0)[fonts == font])
    spaced |= lost | np.roll(lost, 1)
    spans = [
        Span(words, left, right, baseline, size, *looks[font], space, urls[url])
        for first, last, left, right, baseline, size, font, space, url in zip(
            indexes[starts].tolist(),
            indexes[ends].tolist(),
            np.minimum.reduceat(x0, starts).tolist(),
            np.maximum.reduceat(x1, starts).tolist(),
            *(values[starts].tolist() for values in (y, sizes, fonts, spaced, linked)),
            strict=True,
        )
        if (words := _plain(text[first : last + 1], is_bitmap=not names[font]))
    ]
    return PageText(spans, bottom - top, across, down)


def _text(handle: Any) -> tuple[str, NDArray[np.uint32]]:
    """One character for each of PDFium's indexes."""
    count = max(raw.FPDFText_CountChars(handle), 0)
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    if raw.FPDFText_GetText(handle, 0, count, buffer) == count + 1:
        codes = np.frombuffer(memoryview(buffer), np.uint16, count).astype("<u4")
    else:  # The text leaves out characters, which would shift every later one.
        codes = np.array(each("FPDFText_GetUnicode", ctypes.c_uint, handle, range(count)), "<u4")
        codes[codes > 0x10FFFF] = 0xFFFD
    text = codes.tobytes().decode("utf-32-le", "surrogatepass")
    if bitmaps.shows_dingbats(text):
        text = text.translate(bitmaps.FROM_DINGBATS)
        codes = np.array(list(map(ord, text)), "<u4")
    return text, codes


def _plain(text: str, *, is_bitmap: bool) -> str:
    if text.isascii() and text.isprintable():
        return text
    if is_bitmap:
        text = bitmaps.spell_out(text)
    if _ODD.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _ODD.sub(lambda match: _SPELLED_OUT.get(match[0], " "), text).strip()
    return _LOOSE_ACCENT.sub(lambda match: normalize("NFC", match[2] + _ACCENTS[match[1]]), text)


def _styles(
    handle: Any, indexes: NDArray[np.intp]
) -> tuple[NDArray[np.uint64], Floats, Floats, NDArray[np.intp]]:
    """The font, size, origin of the line and quarter turns of each character, asked once a text object."""
    objects = np.array(each("FPDFText_GetTextObject", ctypes.c_size_t, handle, indexes.tolist()), np.uint64)
    opens = np.concatenate([[True], objects[1:] != objects[:-1]])
    firsts = indexes[opens].tolist()
    get_font = function("FPDFTextObj_GetFont", ctypes.c_size_t)
    fonts = np.array(list(map(get_font, map(ctypes.c_void_p, objects[opens].tolist()))), np.uint64)
    matrices = np.nan_to_num(each_floats("FPDFText_GetMatrix", 6, handle, firsts))
    a, b, c, d = matrices[:, :4].T.astype(float)
    nominal = np.array(each("FPDFText_GetFontSize", ctypes.c_double, handle, firsts))
    sizes = np.round(np.abs(nominal * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9), 1)
    turns = np.round(np.arctan2(b, a) / (np.pi / 2)).astype(np.intp) % 4
    owner = np.cumsum(opens) - 1
    return fonts[owner], sizes[owner], matrices[owner, 4:], turns[owner]


def _name(font: int) -> bytes:
    """Names tell bold and monospaced fonts better than the flags that producers set."""
    name = ctypes.create_string_buffer(128)
    function("FPDFFont_GetBaseFontName")(ctypes.c_void_p(font), name, ctypes.c_size_t(len(name)))
    return name.value.rpartition(b"+")[2]


def _inside(boxes: Floats, frame: Box) -> NDArray[np.bool_]:
    x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
    inside: NDArray[np.bool_] = (x >= frame[0]) & (x <= frame[2]) & (y >= frame[1]) & (y <= frame[3])
    return inside


def _upright(boxes: Floats, turns: Any) -> tuple[Floats, Floats, Floats, Floats]:
    """Left, right, top and bottom, as seen by a reader of text that is turned by so many quarters."""
    if not turns.any():
        return boxes[:, 0], boxes[:, 2], -boxes[:, 3], -boxes[:, 1]
    cosine, sine = _COSINES[turns], _SINES[turns]
    xs, ys = boxes[:, (0, 2)].T, boxes[:, (1, 3)].T
    along, down = xs * cosine + ys * sine, xs * sine - ys * cosine
    return along.min(0), along.max(0), down.min(0), down.max(0)


def _rules(strokes: list[Box], turn: Any, top: float) -> tuple[list[Rule], list[Rule]]:
    across, down = [], []
    if len(strokes) > 1:
        for x0, x1, y0, y1 in np.transpose(_upright(np.array(strokes), turn)).tolist():
            if x1 - x0 > y1 - y0:
                across.append(Rule((y0 + y1) / 2 - top, x0, x1))
            else:
                down.append(Rule((x0 + x1) / 2, y0 - top, y1 - top))
    return across, down


def _links(page: PdfPage, boxes: Floats) -> tuple[list[str], NDArray[np.intp]]:
    """The addresses, and each character's index into them."""
    urls = [""]
    linked = np.zeros(len(boxes), np.intp)
    for url, area in read_links(page):
        linked[_inside(boxes, area)] = len(urls)
        urls.append(url)
    return urls, linked
