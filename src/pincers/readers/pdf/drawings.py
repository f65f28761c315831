"""What a page holds beside text: the strokes that may be a table's rules, pictures and links."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pypdfium2 import PdfMatrix, PdfPage, raw

from pincers.readers.pdf.calls import address, each, function

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in the PDF's own coordinates."""

_THIN = 3.5
# Past these, a page holds a drawing rather than a table.
_MOST_PATHS = 4000
_MOST_SEGMENTS = 400
_MOST_LINKS = 500


@dataclass
class Drawings:
    strokes: list[Box] = field(default_factory=list)
    fills: dict[int, list[Box]] = field(default_factory=dict)
    """Filled rectangles, by their colour."""
    paths: int = 0
    picture_area: float = 0


def read_drawings(page: PdfPage) -> Drawings:
    drawings = Drawings()
    objects = each("FPDFPage_GetObject", ctypes.c_void_p, page.raw, range(raw.FPDFPage_CountObjects(page)))
    _collect(objects, None, drawings)
    return drawings


def read_links(page: PdfPage) -> Iterator[tuple[str, Box]]:
    position, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    buffer = ctypes.create_string_buffer(2048)
    while position.value < _MOST_LINKS and raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if action and 0 < raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer)) <= len(buffer):
            url = buffer.value.decode(errors="replace")
            if url.startswith(("http://", "https://", "mailto:")) and raw.FPDFLink_GetAnnotRect(link, box):
                yield url, (box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top))


def fill_colours(addresses: list[int]) -> list[int]:
    """The colour of each object, as 0xRRGGBB."""
    red, green, blue, _ = parts = [ctypes.c_uint() for _ in range(4)]
    outputs = list(map(ctypes.byref, parts))
    get_colour = function("FPDFPageObj_GetFillColor")
    return [
        get_colour(item, *outputs) and red.value << 16 | green.value << 8 | blue.value
        for item in map(ctypes.c_void_p, addresses)
    ]


def _collect(addresses: list[int], outer: PdfMatrix | None, drawings: Drawings) -> None:
    """`outer` places the objects of a nested form on the page."""
    objects = list(map(ctypes.c_void_p, addresses))
    sides = [ctypes.c_float() for _ in range(4)]
    outputs = list(map(ctypes.byref, sides))
    for item, kind in zip(objects, map(function("FPDFPageObj_GetType"), objects), strict=True):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        if kind == raw.FPDF_PAGEOBJ_FORM:
            form = ctypes.cast(item, raw.FPDF_PAGEOBJECT)
            inner = each(
                "FPDFFormObj_GetObject", ctypes.c_void_p, form, range(raw.FPDFFormObj_CountObjects(form))
            )
            _collect(inner, _placement(form, outer), drawings)
            continue
        drawings.paths += kind == raw.FPDF_PAGEOBJ_PATH
        if kind == raw.FPDF_PAGEOBJ_PATH and drawings.paths > _MOST_PATHS:
            continue
        function("FPDFPageObj_GetBounds")(item, *outputs)
        box = (sides[0].value, sides[1].value, sides[2].value, sides[3].value)
        left, bottom, right, top = box = outer.on_rect(*box) if outer else box
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            drawings.picture_area += (right - left) * (top - bottom)
        # TeX and Distiller draw some rules as pictures of one pixel.
        if min(right - left, top - bottom) < (1.5 if kind == raw.FPDF_PAGEOBJ_IMAGE else _THIN):
            drawings.strokes.append(box)
        elif kind == raw.FPDF_PAGEOBJ_PATH and max(right - left, top - bottom) > 12:
            _add_shape(ctypes.cast(item, raw.FPDF_PAGEOBJECT), box, outer, drawings)


def _placement(item: Any, outer: PdfMatrix | None) -> PdfMatrix:
    values = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, values)
    matrix = PdfMatrix.from_raw(values)
    return matrix.multiply(outer) if outer else matrix


def _add_shape(path: Any, box: Box, outer: PdfMatrix | None, drawings: Drawings) -> None:
    fill, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroked)
    count = raw.FPDFPath_CountSegments(path)
    if stroked.value and count <= _MOST_SEGMENTS:
        drawings.strokes += _edges(path, count, outer)
    elif count <= 5:
        drawings.fills.setdefault(fill_colours([address(path)])[0], []).append(box)


def _edges(path: Any, count: int, outer: PdfMatrix | None) -> Iterator[Box]:
    """The level and upright pieces of a stroked path, such as a cell's frame or a whole grid."""
    matrix = _placement(path, outer)
    x, y = ctypes.c_float(), ctypes.c_float()
    points = []
    for segment in map(ctypes.c_void_p, each("FPDFPath_GetPathSegment", ctypes.c_void_p, path, range(count))):
        function("FPDFPathSegment_GetPoint")(segment, ctypes.byref(x), ctypes.byref(y))
        points.append((function("FPDFPathSegment_GetType")(segment), *matrix.on_point(x.value, y.value)))
    for (_, x0, y0), (kind, x1, y1) in pairwise(points):
        if kind == raw.FPDF_SEGMENT_LINETO and min(abs(x1 - x0), abs(y1 - y0)) < 1:
            yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
