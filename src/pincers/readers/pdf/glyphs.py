"""A page's characters, gathered into spans of one style."""

import ctypes
import re
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import PdfPage, raw

from pincers.readers import symbols
from pincers.readers.pdf import bitmaps
from pincers.readers.pdf.calls import each, each_floats, function
from pincers.readers.pdf.characters import (
    Codes,
    Floats,
    Indexes,
    as_text,
    ink_middles,
    join_accents,
    name_signs,
    order_right_to_left,
    read_codes,
)
from pincers.readers.pdf.drawings import Box, Drawings, fill_colours, read_links
from pincers.readers.pdf.fonts import Font, read_font
from pincers.readers.pdf.layout.lines import LOST, Span
from pincers.readers.pdf.layout.page import PageText
from pincers.readers.pdf.layout.rules import Rule

# PDFium marks a hyphen at a line's end with a code of its own.
_SPELLED_OUT = {"\x02": "-", "\ufffe": "-", "\xad": "-"} | dict.fromkeys(["\r\n", *"\0\3\t\r\n\xa0"], " ") | {
    "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"
}  # fmt: skip
_ODD = re.compile("\r\n|[\x00-\x1f\xa0\xad\ufffeﬀ-ﬄ\ud800-\udfff\uf6d9-\uf8fe]")
# Control codes are the signs of fonts that have no map to Unicode.
_IS_INK = np.array([code not in b"\t\r\n " for code in range(34)])
_SPAN_GAP = 0.55
_STRIDE = 6
# More turned characters than this are a text of their own, and not labels on the page.
_MOST_TURNED = 400
# Past these, the filled areas are a drawing.
_MOST_FILLS, _MOST_COLOURS = 1000, 12
_COSINES, _SINES = np.array([1, 0, -1, 0], np.float32), np.array([0, 1, 0, -1], np.float32)


def read_text(page: PdfPage, drawings: Drawings) -> PageText:
    """The page, turned so that most of its text runs from left to right."""
    with closing(page.get_textpage()) as characters:
        handle = characters.raw
        frame = page.get_bbox()
        codes, indexes, boxes, mended = _ink(handle, frame)
        if not len(indexes):
            return PageText([], page.get_height())
        objects = _objects(handle, indexes)
        fonts, sizes, origins, angles = _styles(handle, indexes, objects)
        looks = {
            font: read_font(font) for font in {int(fonts[0]), *fonts[1:][fonts[1:] != fonts[:-1]].tolist()}
        }
        for font, look in looks.items():
            if look.unmapped_signs:
                name_signs(handle, codes, indexes[fonts == font].tolist(), look.unmapped_signs)
            if look.hangs:
                own = np.flatnonzero(fonts == font)
                origins[own, 1] = ink_middles(handle, indexes[own].tolist()) - 0.25 * sizes[own]
    turns = np.round(angles).astype(np.intp) % 4
    page_turn = np.bincount(turns).argmax()
    _, _, top, bottom = (float(side[0]) for side in _upright(np.array([frame]), page_turn))
    x0, x1, high, low = _upright(boxes, turns)
    y = _upright(np.hstack([origins, origins]), turns)[2] - top
    # Bitmap fonts state no useful size.
    odd = (sizes < 0.25 * (low - high)) | (sizes < 1) | (sizes > 500)
    if odd.any():
        sizes = np.where(odd, max(round(1.4 * float(np.median((low - high)[odd]))), 1), sizes)
    across, down = _rules(drawings.strokes, page_turn, top)
    urls, linked = _links(page, boxes)
    # A slanted label, as over a narrow column, belongs where it begins.
    slanted = abs(angles - np.round(angles)) > 0.15
    if slanted.any() and 2 * slanted.sum() < len(slanted):
        foot = _upright(np.hstack([origins, origins]), turns)[0]
        x0, x1 = np.where(slanted, foot - 0.5 * sizes, x0), np.where(slanted, foot + 0.5 * sizes, x1)

    gaps = np.maximum(x0[1:] - x1[:-1], x0[:-1] - x1[1:]) / sizes[1:]
    breaks = (gaps > _SPAN_GAP) | (np.abs(np.diff(y)) > 0.1 * sizes[1:]) | (np.diff(indexes) > 4) | mended[1:]
    for values in (fonts, sizes, linked):
        breaks |= values[1:] != values[:-1]
    if down:
        walls = sorted({rule.at for rule in down})
        breaks |= (np.diff(np.searchsorted(walls, (x0 + x1) / 2)) != 0) & (gaps > 0.1)
    starts = np.flatnonzero(np.concatenate([[True], breaks]))
    ends = np.append(starts[1:], len(indexes)) - 1
    spaced = np.concatenate([[True], (gaps > 0.15) | ((codes[indexes[1:] - 1] == 32) & (gaps > 0.05))])

    turned = turns != page_turn
    if 0 < turned.sum() <= _MOST_TURNED:
        x0, x1, _, foot = _upright(boxes, page_turn)
        y[starts] = np.where(turned[starts], np.maximum.reduceat(foot, starts) - top, y[starts])
    else:
        turned[:] = False
    for font, look in looks.items():
        if not look.family:
            mono = bitmaps.is_typewriter(codes[indexes[fonts == font]], (x1 - x0)[fonts == font])
            looks[font] = look._replace(mono=mono)
    colours, modes = _paints(objects[starts].tolist())
    text = as_text(codes)
    spans = [
        Span(
            words, left, right, baseline, size, look.bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            look.mono, space, urls[url], look.italic, look.small_capitals, look.maths, look.family, colour,
            turn,
        )
        for first, last, left, right, look, colour, mode, baseline, size, space, url, turn in zip(
            indexes[starts].tolist(),
            indexes[ends].tolist(),
            np.minimum.reduceat(x0, starts).tolist(),
            np.maximum.reduceat(x1, starts).tolist(),
            map(looks.__getitem__, fonts[starts].tolist()),
            colours,
            modes,
            *(values[starts].tolist() for values in (y, sizes, spaced, linked, turned | slanted)),
            strict=True,
        )
        if (words := _plain(text[first : last + 1], look))
    ]  # fmt: skip
    unseen = 2 * modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes)
    fills = sorted(drawings.fills.values(), key=len)[-_MOST_COLOURS:]
    shades = [edge for areas in fills for edge in _shades(areas, page_turn, top)]
    return PageText(spans, bottom - top, across, down, shades, unseen=unseen)


def _ink(handle: Any, frame: Box) -> tuple[Codes, Indexes, Floats, NDArray[np.bool_]]:
    """All codes; and of those that show, the index, the box, and whether an accent before it was taken."""
    codes = read_codes(handle)
    indexes = np.flatnonzero(_IS_INK[np.minimum(codes, 33)] & (codes != 0xA0) & (codes != 0x3000))
    boxes = each_floats("FPDFText_GetLooseCharBox", 4, handle, indexes.tolist())[:, (0, 3, 2, 1)]
    shown = _inside(boxes, frame)
    indexes, boxes = indexes[shown], boxes[shown]
    mended = np.zeros(len(indexes) + 1, bool)
    text = as_text(codes[indexes])
    order_right_to_left(codes, indexes, boxes, text)
    if accents := join_accents(codes, indexes, boxes, text):
        mended[np.add(accents, 1)] = True
        indexes, boxes = np.delete(indexes, accents), np.delete(boxes, accents, 0)
        mended = np.delete(mended, accents)
    return codes, indexes, boxes, mended[:-1]


def _plain(text: str, font: Font) -> str:
    if font.signs:
        text = text.replace("\r\n", " ").translate(font.signs).strip()
    if text.isascii() and text.isprintable():
        return text
    if not font.family:
        text = bitmaps.spell_out(text)
    if _ODD.search(text):
        text = symbols.from_adobe(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        text = _ODD.sub(lambda match: _SPELLED_OUT.get(match[0], LOST), text).strip()
    return text


def _objects(handle: Any, indexes: Indexes) -> NDArray[np.uint64]:
    """Each character's text object. An object's characters come together, so most need no asking."""

    def ask(chosen: Indexes) -> NDArray[np.uint64]:
        return np.array(each("FPDFText_GetTextObject", ctypes.c_size_t, handle, chosen.tolist()), np.uint64)

    samples = ask(np.append(indexes[::_STRIDE], indexes[-1]))
    objects = np.repeat(samples[:-1], _STRIDE)[: len(indexes)]
    unsure = np.repeat(samples[1:] != samples[:-1], _STRIDE)[: len(indexes)]
    unsure[::_STRIDE] = False
    objects[unsure] = ask(indexes[unsure])
    return objects


def _styles(
    handle: Any, indexes: Indexes, objects: NDArray[np.uint64]
) -> tuple[NDArray[np.uint64], Floats, Floats, Floats]:
    """Each character's font, size, line origin and angle in quarter turns, asked once a text object."""
    opens = np.concatenate([[True], objects[1:] != objects[:-1]])
    firsts = indexes[opens].tolist()
    get_font = function("FPDFTextObj_GetFont", ctypes.c_size_t)
    fonts = np.array(list(map(get_font, map(ctypes.c_void_p, objects[opens].tolist()))), np.uint64)
    matrices = np.nan_to_num(each_floats("FPDFText_GetMatrix", 6, handle, firsts))
    a, b, c, d = matrices[:, :4].T.astype(float)
    nominal = np.array(each("FPDFText_GetFontSize", ctypes.c_double, handle, firsts))
    sizes = np.round(np.abs(nominal * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9), 1)
    angles = np.arctan2(b, a) / (np.pi / 2)
    owner = np.cumsum(opens) - 1
    return fonts[owner], sizes[owner], matrices[owner, 4:], angles[owner]


def _paints(addresses: list[int]) -> tuple[list[int], list[int]]:
    """The colour of each text object, coarse enough that all blacks are one, and its render mode."""
    modes = map(function("FPDFTextObj_GetTextRenderMode"), map(ctypes.c_void_p, addresses))
    return [colour & 0xC0C0C0 for colour in fill_colours(addresses)], list(modes)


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
    for x0, x1, y0, y1 in np.transpose(_upright(np.array(strokes), turn)).tolist() if strokes else ():
        if x1 - x0 > y1 - y0:
            across.append(Rule((y0 + y1) / 2 - top, x0, x1))
        else:
            down.append(Rule((x0 + x1) / 2, y0 - top, y1 - top))
    return across, down


def _shades(areas: list[Box], turn: Any, top: float) -> list[Rule]:
    """The upper and lower edges at which a colour ends. Word paints a cell in a piece for each line."""
    x0, x1, high, low = _upright(np.array(areas[:_MOST_FILLS]), turn)
    middle = ((x0 + x1) / 2)[:, None]
    in_column = (x0 < middle) & (middle < x1)
    edges: list[Rule] = []
    for side, outside in ((high, high - 0.2), (low, low + 0.2)):
        ends = ~(in_column & (high < outside[:, None]) & (outside[:, None] < low)).any(1)
        edges += map(Rule, (side[ends] - top).tolist(), x0[ends].tolist(), x1[ends].tolist())
    return edges


def _links(page: PdfPage, boxes: Floats) -> tuple[list[str], Indexes]:
    """The addresses, and each character's index into them."""
    urls = [""]
    linked = np.zeros(len(boxes), np.intp)
    for url, area in read_links(page):
        linked[_inside(boxes, area)] = len(urls)
        urls.append(url)
    return urls, linked
