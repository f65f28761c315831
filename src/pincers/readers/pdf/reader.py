"""The order of the stages that turn a PDF into Markdown."""

import math
import re
import threading
import time
from contextlib import closing

from pypdfium2 import PdfDocument, PdfiumError, raw

from pincers.errors import PincersError
from pincers.installation import extra_hint
from pincers.readers import ocr
from pincers.readers.document import Document
from pincers.readers.pdf.drawings import read_drawings
from pincers.readers.pdf.forms import open_filled
from pincers.readers.pdf.glyphs import read_text
from pincers.readers.pdf.layout.arrange import join_pages, to_markdown
from pincers.readers.pdf.layout.lines import LOST
from pincers.readers.pdf.layout.page import PageText
from pincers.readers.pdf.properties import read_outline, read_properties
from pincers.readers.pdf.ranges import format_pages, parse_pages
from pincers.readers.pdf.scans import Kind, judge, shows_writing

# PDFium must never be entered by two threads at once.
_PDFIUM = threading.Lock()
_SCAN_PIXELS = 2200
_MOST_GLIMPSES = 50
_PROBLEMS = {
    "damaged": "are damaged and could not be read.",
    "scanned": "are scans or have no usable text, and reading them needs OCR. {install} Then ask for {}.",
    "pictured": "hold pictures, which were not searched for text. To run OCR on them, ask for {}.",
    "late": "were not read in time. Ask for {}.",
}


def read_pdf(body: bytes, wanted: str | None, deadline: float) -> Document:
    with _PDFIUM, closing(_open(body)) as pdf:
        numbers = parse_pages(wanted, len(pdf)) if wanted else list(range(1, len(pdf) + 1))
        started = time.monotonic()
        # Laying out takes less time than reading, and what was read must still be sent.
        pages, unread = _read_pages(pdf, _with_neighbours(numbers, len(pdf)), _share(deadline, 0.6))
        chosen = set(numbers)
        unread = {number: problem for number, problem in unread.items() if number in chosen}
        _set_pictures_aside(pdf, unread, chosen)
        _recognise(pdf, pages, unread, _share(deadline, 0.95) - (time.monotonic() - started))
        texts = to_markdown(pages, read_outline(pdf), chosen)
        title, metadata = read_properties(pdf, texts.get(1, ""))
    texts = {number: texts[number] for number in numbers if texts.get(number)}
    if not texts or _are_stamps(texts, unread):
        raise _nothing_readable(unread)
    content = join_pages(texts)
    warnings = [_warning(problem, unread) for problem in _PROBLEMS if problem in unread.values()]
    if scans := [number for number in texts if pages[number].unseen]:
        warnings.append(f"The text of pages {format_pages(scans)} {ocr.CAUTION}")
    if lossy := [number for number, text in texts.items() if LOST in text]:
        warnings.append(
            f"On pages {format_pages(lossy)}, {LOST} stands for a sign that the PDF does not name."
        )
    complete = "late" not in unread.values()
    return Document(content, "application/pdf", "pdf", title, metadata, warnings, complete=complete)


def _open(body: bytes) -> PdfDocument:
    try:
        return PdfDocument(body)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise PincersError(
                "unreadable", "the PDF is protected by a password", "Look for a copy without one."
            ) from None
        cause = "" if b"%%EOF" in body[-1024:] else ": its end is missing"
        raise PincersError("unreadable", f"the PDF is damaged{cause}", "Look for another copy.") from None


def _share(deadline: float, part: float) -> float:
    now = time.monotonic()
    return now + (deadline - now) * part


def _with_neighbours(numbers: list[int], count: int) -> list[int]:
    """Running headers and the size of body text only show across several pages."""
    if len(numbers) > 4:
        return numbers
    near = {number + step for number in numbers for step in range(-2, 3)} - set(numbers)
    return [*numbers, *(number for number in sorted(near) if 1 <= number <= count)]


def _read_pages(
    pdf: PdfDocument, numbers: list[int], deadline: float
) -> tuple[dict[int, PageText], dict[int, str]]:
    """The pages that have text of their own, and the problem of each that lacks some."""
    pages: dict[int, PageText] = {}
    unread = {}
    for number in numbers:
        if pages and time.monotonic() > deadline:
            unread[number] = "late"
            continue
        try:
            pages[number], kind = _read_page(pdf, number - 1)
        except PdfiumError:
            unread[number] = "damaged"
            continue
        if kind == "scanned":
            unread[number] = "scanned"
    return dict(sorted(pages.items())), unread


def _read_page(pdf: PdfDocument, index: int) -> tuple[PageText, Kind]:
    source, filled = open_filled(pdf, index)
    with closing(source):
        drawings = read_drawings(source)
        page = read_text(source, drawings)
        kind = judge(page, drawings, math.prod(source.get_size()))
    page.ordered, page.unseen = not filled, kind == "recognised"
    return page, kind


def _set_pictures_aside(pdf: PdfDocument, unread: dict[int, str], chosen: set[int]) -> None:
    """In a document that is mostly text, a photograph or a drawing is not worth seconds of OCR."""
    scans = [number for number, problem in unread.items() if problem == "scanned"]
    if 2 * len(scans) <= len(chosen) and ocr.is_installed():
        for number in scans[:_MOST_GLIMPSES]:
            with closing(pdf[number - 1]) as source:
                if not shows_writing(source):
                    unread[number] = "pictured"


def _recognise(pdf: PdfDocument, pages: dict[int, PageText], unread: dict[int, str], deadline: float) -> None:
    """Reads the scanned pages while there is time."""
    scans = [number for number, problem in unread.items() if problem == "scanned"]
    for number in scans if scans and ocr.is_installed() else ():
        page = None
        if ocr.has_time(deadline):
            with closing(pdf[number - 1]) as source:
                scale = _SCAN_PIXELS / max(*source.get_size(), 1)
                page = ocr.recognise(source.render(scale).to_pil(), deadline, scale)
        if page is None:
            unread[number] = "late"
            continue
        del unread[number]
        if page.spans:
            pages[number] = page


def _are_stamps(texts: dict[int, str], unread: dict[int, str]) -> bool:
    """Whether all that was read is one notice, or the page numbers, typed on scans."""
    return texts.keys() <= unread.keys() and len({re.sub(r"\d", "", text) for text in texts.values()}) == 1


def _warning(problem: str, unread: dict[int, str]) -> str:
    pages = format_pages(number for number, found in unread.items() if found == problem)
    install = extra_hint("ocr") if problem == "scanned" else ""
    return f"Pages {pages} " + _PROBLEMS[problem].format(f'pages="{pages}"', install=install)


def _nothing_readable(unread: dict[int, str]) -> PincersError:
    problems = set(unread.values())
    if "pictured" in problems:
        return PincersError("unreadable", "the PDF's pages hold only pictures", _warning("pictured", unread))
    if "scanned" in problems:
        return PincersError("missing_extra", "the PDF is a scan, and reading it needs OCR", extra_hint("ocr"))
    if "late" in problems:
        return PincersError(
            "timeout", "time ran out before a page of the PDF was read", "Raise timeout_seconds."
        )
    cause = "are damaged" if problems else "have no text"
    return PincersError(
        "unreadable", f"the PDF's pages {cause}", "Try other pages, or look for another copy."
    )
