"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB, through anydoc."""

import io
import re
import zipfile
import zlib
from html import unescape

import anydoc

from pincers.errors import PincersError
from pincers.markdown.plain import first_heading
from pincers.readers import sniff
from pincers.readers.document import Document
from pincers.readers.formats.office.superscripts import mark_raised, marks_to_tags

_PROPERTIES = re.compile(r"<dc:(title|creator|description|language)\b[^<>]*>([^<]+)<")
_PROPERTIES_PART = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")
_MOST_PROPERTIES_BYTES = 64_000
_BLANK_HEADER = re.compile(r"^\|(?:  \|)+\n(\|(?: --- \|)+\n)(.*\n)", re.MULTILINE)
# The names that python-docx and its kin leave in every file.
_PLACEHOLDER = re.compile(
    r"PowerPoint Presentation|Word Document|(?:generated (?:by|using) )?python-\w+|openpyxl|unknown"
)


def read_office(body: bytes, format: sniff.Format) -> Document:
    kind = anydoc.format_from_bytes(body)
    content = marks_to_tags(_convert(mark_raised(body), kind, format))
    if not content.strip():
        raise PincersError("unreadable", "the document has no text", "It may hold only pictures.")
    if kind in ("xlsx", "ods"):
        content = _BLANK_HEADER.sub(r"\2\1", content)
    is_old_workbook = kind == "xlsx" and body.startswith(sniff.OLE_SIGNATURE)
    media_type = sniff.OFFICE_TYPES.get("xls" if is_old_workbook else kind or "", format.media_type)
    metadata = _properties(body)
    title = metadata.pop("title", "") or first_heading(content)
    return Document(content.strip("\n"), media_type, "office", title, metadata)


def _convert(body: bytes, kind: anydoc.Format | None, format: sniff.Format) -> str:
    try:
        return anydoc.to_markdown_bytes(body, kind)
    except anydoc.EncryptedError:
        raise PincersError(
            "unreadable", "the document is protected by a password", "Look for a copy without one."
        ) from None
    except anydoc.ResourceLimitError as error:
        raise PincersError(
            "too_large",
            f"the document unpacks to more than can be read ({error.limit})",
            "Look for a smaller one.",
        ) from None
    except anydoc.ConvertError as error:
        if kind is None and _is_other_container(body, format):
            raise sniff.unsupported(format, len(body)) from None
        cause = f": {str(error)[:200]!r}" if kind else " or cut short"
        raise PincersError(
            "unreadable", f"the document is damaged{cause}", "Look for another copy."
        ) from None


def _is_other_container(body: bytes, format: sniff.Format) -> bool:
    if body.startswith(sniff.OLE_SIGNATURE):
        return format.media_type not in sniff.OFFICE_TYPES.values()
    return zipfile.is_zipfile(io.BytesIO(body))


def _properties(body: bytes) -> dict[str, str]:
    """All these formats keep their title and author as Dublin Core."""
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as package:
            part = next(filter(_PROPERTIES_PART.fullmatch, package.namelist()))
            with package.open(part) as file:
                xml = file.read(_MOST_PROPERTIES_BYTES).decode(errors="replace")
    except (StopIteration, zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError):
        return {}
    return {
        "author" if key == "creator" else key: unescape(value)
        for key, value in reversed(_PROPERTIES.findall(xml))
        if not _PLACEHOLDER.fullmatch(value)
    }
