"""Running headers, footers and page numbers, which would otherwise interrupt the text of every page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from string import digits

from pincers.readers.pdf.layout.lines import Line, Span, in_rows, join_spans
from pincers.readers.pdf.layout.page import PageText

_MARGIN = 0.18
_MOST_SPANS = 40
_NUMBER = re.compile(r"\d{1,4}")
_YEARS = range(1900, 2100)
_FIELD = re.compile(r"([^\d:：]+)(?:[:：].+|\d[\d.,]*)")
_PAGE_NUMBER = re.compile(
    r"(?i)[-–— ]*(?:page |第 ?)?(\d{1,4}|[ivx]{1,6})(?: ?(?:/|of) ?\d+| ?页.{0,9})?[-–— ]*"
)


def remove_running_lines(pages: Mapping[int, PageText], body_size: float) -> None:
    """Removes lines in the margins that repeat, or count the pages. A banner stays on its first page."""
    places: dict[int, list[tuple[int, Line]]] = defaultdict(list)
    stacks = _repeated_stacks(pages, body_size)
    for number, page in pages.items():
        lines = stacks[number]
        taken = {id(span) for line in lines for span in line.spans}
        for line in lines + [line for line in _margin_lines(page) if id(line.spans[0]) not in taken]:
            places[round(line.y / 4)].append((number, line))
    removed = {
        id(span) for lines in places.values() for line in _running(lines, body_size) for span in line.spans
    }
    rests = [[span for span in page.spans if id(span) not in removed] for page in pages.values()]
    if any(rests):
        for page, rest in zip(pages.values(), rests, strict=True):
            page.spans = rest


def _repeated_stacks(pages: Mapping[int, PageText], body_size: float) -> dict[int, list[Line]]:
    """Headers and footers of several lines: from the edge inwards, all that many pages have in one place."""
    edges = [
        (number, lines) for number, page in pages.items() for lines in _edge_lines(page) if len(pages) > 1
    ]

    def key(line: Line) -> tuple[int, str]:
        text = line.text
        is_numbered = (
            _NUMBER.search(text) and line.size < 1.3 * body_size and _has_page_number(line, body_size)
        )
        return round(line.y / 4), _NUMBER.sub("", text) if is_numbered else text

    keys = [list(map(key, lines)) for _, lines in edges]
    counts = Counter(found for own in keys for found in own)
    needed = max(min(3, len(pages)), len(pages) // 4)
    stacks: dict[int, list[Line]] = defaultdict(list)
    for (number, lines), own in zip(edges, keys, strict=True):
        depth = next((n for n, found in enumerate(own) if counts[found] < needed), len(lines))
        # The stack ends where white space parts it from the page's own text.
        for count in range(min(depth, len(lines) - 1), 1, -1):
            outer, inner = lines[count - 1], lines[count]
            if abs(inner.y - outer.y) > 1.9 * outer.size and not _is_table_row(outer.spans, inner.spans):
                stacks[number] += lines[:count]
                break
        else:  # A line that counts the pages needs no white space to be known.
            stacks[number] += lines[:1] if depth and own[0][1] != lines[0].text else []
    return stacks


def _edge_lines(page: PageText) -> Iterator[list[Line]]:
    """The lines near the top and near the bottom, from the edge inwards, and then the first beyond them."""
    spans = sorted(page.spans, key=lambda span: span.y)
    for edge, inwards in ((0, 1), (page.height, -1)):
        outer = spans[::inwards][:_MOST_SPANS]
        count = sum(abs(span.y - edge) < _MARGIN * page.height for span in outer)
        if count > 1:
            beyond = [span for span in outer[count:] if abs(span.y - outer[count].y) < 1]
            yield join_spans(in_rows(outer[:count] + beyond))[::inwards]


def _margin_lines(page: PageText) -> Iterator[Line]:
    """The outermost lines at the top and the bottom, when white space sets them apart."""
    for edge, inwards in ((0, 1), (page.height, -1)):
        spans = sorted(page.spans, key=lambda span: inwards * span.y)
        for count, outer in enumerate(spans[:24], 1):
            if abs(outer.y - edge) > _MARGIN * page.height or abs(outer.y - spans[0].y) > 1.6 * outer.size:
                break
            if count == len(spans) or abs(spans[count].y - outer.y) > 1.9 * outer.size:
                if not _is_table_row(spans[:count], spans[count : count + 24]):
                    yield from join_spans(in_rows(spans[:count]))
                break


def _is_table_row(outer: list[Span], inner: list[Span]) -> bool:
    """The header of a long table also repeats, but the next row has the same cells."""
    if len(outer) < 2 or not inner or abs(inner[0].y - outer[-1].y) > 3.2 * inner[0].size:
        return False
    neighbours = [span for span in inner if abs(span.y - inner[0].y) < 0.5 * span.size]
    cells, next_cells = (len(join_spans(in_rows(row), 0.6)) for row in (outer, neighbours))
    return cells > 1 and next_cells >= cells


def _running(lines: list[tuple[int, Line]], body_size: float) -> Iterator[Line]:
    """Of the lines at one height on different pages, those that are furniture."""
    texts = Counter(line.text for _, line in lines)
    offsets = [_offsets(number, line) for number, line in lines]
    counted = Counter(offset for found in offsets for offset in found)
    needed = max(2, min(3, len(lines)), len(lines) // 4)
    wordings = Counter(_NUMBER.sub("", line.text).strip() for _, line in lines)
    fields = _fields(texts)
    seen: set[str] = set()
    for (_, line), found in zip(lines, offsets, strict=True):
        text = line.text
        counts_pages = any(counted[offset] >= needed for offset in found)
        if page_number := _PAGE_NUMBER.fullmatch(text):
            if counts_pages or 0 in found or page_number[1].islower():
                yield line
        elif counts_pages and (_has_page_number(line, body_size) or _is_numbered_title(text, wordings)):
            # Words that change from chapter to chapter repeat a heading; others are a banner.
            words = _NUMBER.sub("", text).strip()
            if wordings[words] <= len(lines) / 2 or not _keep_first(line, words, seen, body_size):
                yield line
        elif text in fields:
            continue
        elif texts[text] > 1 and line.size < 1.3 * body_size and not _keep_first(line, text, seen, body_size):
            yield line


def _is_numbered_title(text: str, wordings: Counter[str]) -> bool:
    """Such as "2 K. Smith" and "A guide for authors 3", where several words stay and the number counts."""
    words = _NUMBER.sub("", text).strip()
    return (
        wordings[words] > 1
        and len(words.split()) > 2
        and words in (text.lstrip(digits + " "), text.rstrip(digits + " "))
    )


def _fields(texts: Counter[str]) -> set[str]:
    """Lines such as "Status: paid", whose value changes often. That it also repeats is chance."""
    by_label = defaultdict(list)
    for text in texts:
        if field := _FIELD.fullmatch(text):
            by_label[field[1]].append(text)
    return {
        text
        for values in by_label.values()
        if len(values) > max(1, sum(texts[value] for value in values) / 4)
        for text in values
    }


def _keep_first(line: Line, words: str, seen: set[str], body_size: float) -> bool:
    if words in seen:
        return False
    seen.add(words)
    for span in line.spans:  # The copy that stays is no heading.
        span.size, span.bold = min(span.size, body_size), False
    return True


def _offsets(page_number: int, line: Line) -> set[int]:
    """Printed page numbers keep one distance from the true ones."""
    numbers = map(int, _NUMBER.findall(line.text))
    return {number - page_number for number in numbers if number not in _YEARS or number == page_number}


def _has_page_number(line: Line, body_size: float) -> bool:
    """Whether a number stands apart, unlike those of "Invoice 1002" and of the heading "2  Methods"."""
    parts = [phrase.text for phrase in join_spans(line.spans, 3)]
    if line.size < 1.1 * body_size and not line.bold:
        parts += [phrase.text for phrase in join_spans(line.spans, 0.8)]
        parts += re.split(r" [|·•–-] ", line.text)
    parts += re.findall(r"(?i)\bpage \d+|第 ?\d+ ?页", line.text)
    return any(map(_PAGE_NUMBER.fullmatch, parts))
