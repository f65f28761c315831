"""The order of the stages that turn a PDF into Markdown."""

import math
import re
import threading
import time
from collections import defaultdict
from contextlib import closing, suppress
from itertools import islice
from typing import Any

from pypdfium2 import PdfDocument, PdfiumError, raw

from pincers.errors import PincersError
from pincers.markdown.plain import first_heading
from pincers.readers import ocr
from pincers.readers.document import Document
from pincers.readers.pdf.drawings import read_drawings
from pincers.readers.pdf.forms import open_filled
from pincers.readers.pdf.glyphs import read_text
from pincers.readers.pdf.layout.arrange import to_markdown
from pincers.readers.pdf.layout.headings import Outline
from pincers.readers.pdf.layout.page import PageText
from pincers.readers.pdf.ranges import format_pages, parse_pages

# PDFium must never be entered by two threads at once.
_PDFIUM = threading.Lock()
_SCAN_PIXELS = 2200
_MOST_BOOKMARKS = 20_000
_UNMAPPED = re.compile("[\x80-\x9f\ue000-\uf8ff\ufffd]")
_PLACEHOLDER = re.compile(
    r"(?i)\(?(?:untitled|anonymous|unspecified)\b|microsoft \w+ - |.*\.(?:docx?|pdf|dvi|tex|indd)$"
)
_PROBLEMS = {
    "damaged": "are damaged and could not be read.",
    "scanned": f"are scans or have no usable text, and reading them needs OCR. {ocr.INSTALL_HINT} "
    "Then ask for {}.",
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
        scans = _recognise(pdf, pages, unread, _share(deadline, 0.95) - (time.monotonic() - started))
        texts = to_markdown(pages, _outline(pdf))
        title, metadata = _properties(pdf)
    texts = {number: texts[number] for number in numbers if texts.get(number)}
    if not texts or _are_stamps(texts, unread):
        raise _nothing_readable(unread)
    content = "\n\n".join(f"<!-- page {number} -->\n\n{text}" for number, text in texts.items())
    warnings = [_warning(problem, unread) for problem in _PROBLEMS if problem in unread.values()]
    if scans:
        warnings.append(f"The text of pages {format_pages(scans)} {ocr.CAUTION}")
    title = title or first_heading(texts.get(1, ""))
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
            pages[number], scanned = _read_page(pdf, number - 1)
        except PdfiumError:
            unread[number] = "damaged"
            continue
        if scanned:
            unread[number] = "scanned"
    return dict(sorted(pages.items())), unread


def _read_page(pdf: PdfDocument, index: int) -> tuple[PageText, bool]:
    source, filled = open_filled(pdf, index)
    with closing(source):
        drawings = read_drawings(source)
        page = read_text(source, drawings.strokes)
        pictured = drawings.picture_area / max(math.prod(source.get_size()), 1)
    page.ordered = not filled
    text = "".join([span.text for span in page.spans])
    if not text.isascii() and len(_UNMAPPED.findall(text)) > 0.4 * len(text):
        return PageText([], page.height), True
    if not text:  # Text can also be drawn as outlines.
        return page, pictured > 0.02 or drawings.paths > 10
    if pictured < 0.3:
        return page, False
    # A scan can carry a short typed stamp anywhere, and a library's long notice in its margin.
    letters = sum(len(span.text) for span in page.spans if 0.1 < span.y / page.height < 0.9)
    return page, letters < (100 if pictured > 0.7 else 5)


def _recognise(
    pdf: PdfDocument, pages: dict[int, PageText], unread: dict[int, str], deadline: float
) -> list[int]:
    """Reads the scanned pages while there is time, and returns those that had text."""
    scans = [number for number, problem in unread.items() if problem == "scanned"]
    done = []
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
            done.append(number)
    return done


def _are_stamps(texts: dict[int, str], unread: dict[int, str]) -> bool:
    """Whether all that was read is one notice, or the page numbers, typed on scans."""
    return texts.keys() <= unread.keys() and len({re.sub(r"\d", "", text) for text in texts.values()}) == 1


def _outline(pdf: PdfDocument) -> Outline:
    outline = defaultdict(list)
    for bookmark in islice(pdf.get_toc(), _MOST_BOOKMARKS):
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            with suppress(UnicodeError):
                outline[index + 1].append((bookmark.get_title(), bookmark.level + 1))
    return outline


def _properties(pdf: PdfDocument) -> tuple[str, dict[str, Any]]:
    title, author, subject, created = (
        _property(pdf, key) for key in ("Title", "Author", "Subject", "CreationDate")
    )
    date = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", created)
    published = "-".join(date.groups()) if date else ""
    return title, {"author": author, "description": subject, "published": published, "pageCount": len(pdf)}


def _property(pdf: PdfDocument, key: str) -> str:
    try:
        value: str = pdf.get_metadata_value(key).strip()
    except UnicodeError:
        return ""
    return "" if _PLACEHOLDER.match(value) else value


def _warning(problem: str, unread: dict[int, str]) -> str:
    pages = format_pages(number for number, found in unread.items() if found == problem)
    return f"Pages {pages} " + _PROBLEMS[problem].format(f'pages="{pages}"')


def _nothing_readable(unread: dict[int, str]) -> PincersError:
    problems = set(unread.values())
    if "scanned" in problems:
        return PincersError("missing_extra", "the PDF is a scan, and reading it needs OCR", ocr.INSTALL_HINT)
    if "late" in problems:
        return PincersError(
            "timeout", "time ran out before a page of the PDF was read", "Raise timeout_seconds."
        )
    cause = "are damaged" if problems else "have no text"
    return PincersError(
        "unreadable", f"the PDF's pages {cause}", "Try other pages, or look for another copy."
    )
