"""What was typed or ticked on a page, which is no part of the page's own content."""

import ctypes
from typing import Any

from pypdfium2 import PdfDocument, PdfPage, raw

from pincers.readers.pdf.layout.lines import TICKED, UNTICKED

_MARK_SIZE = 9


def open_filled(pdf: PdfDocument, index: int) -> tuple[PdfPage, bool]:
    """The page with its entries as text, and whether it had any."""
    page = pdf[index]
    filled = False
    marks = []
    for position in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, position)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        filled |= kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
        if kind == raw.FPDF_ANNOT_WIDGET and (mark := _take_mark(annotation)):
            marks.append(mark)
        raw.FPDFPage_CloseAnnot(annotation)
    if filled:
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        page.close()
        page = pdf[index]
    for mark in marks:
        _write(pdf, page, *mark)
    return page, filled


def _take_mark(widget: Any) -> tuple[str, float, float] | None:
    """A tick box as text. Its own look is hidden: that is a drawing, or the digit 4 in a symbol font."""
    state, box = (ctypes.c_ushort * 4)(), raw.FS_RECTF()
    length = raw.FPDFAnnot_GetStringValue(widget, b"AS", state, ctypes.sizeof(state))
    if length <= 2 or raw.FPDFAnnot_GetFlags(widget) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        return None
    raw.FPDFAnnot_SetFlags(widget, raw.FPDF_ANNOT_FLAG_HIDDEN)
    raw.FPDFAnnot_GetRect(widget, box)
    text = UNTICKED if list(state) == list(b"Off\0") else TICKED
    return text, box.left, (box.bottom + box.top) / 2 - _MARK_SIZE / 3


def _write(pdf: PdfDocument, page: PdfPage, text: str, x: float, y: float) -> None:
    item = raw.FPDFPageObj_NewTextObj(pdf, b"Helvetica", _MARK_SIZE)
    raw.FPDFText_SetText(item, (ctypes.c_ushort * (len(text) + 1))(*text.encode()))
    raw.FPDFPageObj_Transform(item, 1, 0, 0, 1, x, y)
    raw.FPDFPage_InsertObject(page, item)
