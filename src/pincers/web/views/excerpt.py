"""Takes from a whole document the part that was asked for: a slice, or the sections that match a query."""

from typing import NamedTuple

from pincers.errors import PincersError
from pincers.markdown.structure import Heading, Structure
from pincers.readers.document import Document
from pincers.web.arguments import ReadArguments
from pincers.web.result import Section
from pincers.web.views.outline import outline
from pincers.web.views.slices import slice_end

_MARKER = "[offset {}]\n"
_SEPARATOR = "\n\n"


class Excerpt(NamedTuple):
    content: str
    truncated: bool = False
    next_offset: int | None = None
    outline: list[Heading] | None = None
    sections: list[Section] | None = None
    warning: str = ""


def take(document: Document, arguments: ReadArguments, size: int | None) -> Excerpt:
    """At most `size` characters; None sets no limit."""
    content, start = document.content, arguments.offset
    if start > len(content):
        message = f"offset {start} is past the end: the content has {len(content)} characters"
        raise PincersError(
            "invalid_argument", message, "Use the other arguments as in the call that gave the offset."
        )
    if not arguments.query and (size is None or len(content) - start <= size):
        return Excerpt(content[start:])
    structure = document.structure
    size = size or 2 * len(content) + 100
    if arguments.query:
        return _matches(content, structure, arguments.query, start, size)
    end = slice_end(content, structure, start, size)
    return Excerpt(content[start:end], True, end, outline(structure.headings, end))


def _matches(content: str, structure: Structure, query: str, start: int, size: int) -> Excerpt:
    from pincers.web.views.query import best_sections

    overhead = len(_MARKER.format(len(content)) + _SEPARATOR)
    ranked = best_sections(content, structure, query, start, size - overhead)
    chosen: list[Section] = []
    for section in ranked:
        size -= section.length + overhead
        if size < 0:
            break
        chosen.append(section)
    warning = ""
    if not ranked:
        warning = "Nothing matches the query. Try other words in the page's language, or leave it out."
    elif left_out := len(ranked) - len(chosen):
        warning = f"{left_out} weaker matches did not fit. Raise maxChars, or narrow the query."
    sections = _joined(sorted(chosen, key=lambda section: section.offset))
    texts = [
        _MARKER.format(each.offset) + content[each.offset : each.offset + each.length].rstrip()
        for each in sections
    ]
    cut = sum(section.length for section in sections) < len(content)
    return Excerpt(
        _SEPARATOR.join(texts),
        cut,
        None,
        outline(structure.headings, start) if cut else None,
        sections,
        warning,
    )


def _joined(sections: list[Section]) -> list[Section]:
    """Neighbouring parts of one section become one again, which also mends a table or code that was split."""
    joined = sections[:1]
    for section in sections[1:]:
        last = joined[-1]
        if (last.offset + last.length, last.title) == (section.offset, section.title):
            joined[-1] = Section(last.title, last.offset, last.length + section.length)
        else:
            joined.append(section)
    return joined
