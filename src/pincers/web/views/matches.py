"""Writes the answer to a query."""

from pincers.readers.document import Document
from pincers.web.result import Section
from pincers.web.views.excerpt import SEPARATOR, Excerpt, marker
from pincers.web.views.outline import outline
from pincers.web.views.query import best_sections


def matches(document: Document, page: Document | None, query: str, start: int, size: int) -> Excerpt:
    content, structure = document.content, document.structure
    overhead = len(marker(len(content)) + SEPARATOR)
    ranked = best_sections(content, structure, query, start, size - overhead)
    chosen: list[Section] = []
    for section in ranked:
        size -= section.length + overhead
        if size < 0:
            break
        chosen.append(section)
    warnings: tuple[str, ...] = ()
    if not ranked:
        warnings = ("Nothing matches the query. Try other words in the page's language, or leave it out.",)
    elif left_out := len(ranked) - len(chosen):
        warnings = (f"{left_out} weaker matches did not fit. Raise maxChars, or narrow the query.",)
    sections = _joined(sorted(chosen, key=lambda section: section.offset))
    texts = [marker(each.offset) + content[each.offset :][: each.length].rstrip() for each in sections]
    cut = sum(section.length for section in sections) < len(content)
    headings = outline(structure.headings, len(content)) if cut else None
    return Excerpt(SEPARATOR.join(texts), cut, None, None, headings, sections, warnings)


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
