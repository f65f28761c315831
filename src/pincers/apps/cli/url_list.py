"""Finds the URLs in a list as people save it: lines, a spreadsheet's export, Markdown, JSON or a sitemap."""

import asyncio
import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pincers.errors import PincersError
from pincers.readers.document import Source
from pincers.readers.text import decode
from pincers.web.crawl.sitemaps import read_sitemap, unpacked

_SAMPLE_LINES = 60
_LINE = re.compile(r"[^\r\n\x85\u2028\u2029]+")
# A heading that is a link is no comment, and neither is a column named #.
_IGNORED = re.compile(r"\s*(?:#(?!\s*[,;\t]|#* \[[^\]]*+\]\()|//\s|```|sep=.\s*$)")
# A title may start with #1, or with a hashtag.
_IGNORED_ROW = re.compile(r"\s*(?:#+ |#https?:|// |```|sep=.\s*$)")
_PADDING = " \t\xa0\u3000\ufeff\u200b\u200e\u200f\x1a"
_QUOTED = re.compile(r"""(["'`])([^"`]*)\1|[“‘「<]([^<>“”]*)[”’」>]""")
_BULLET = re.compile(r"(?:[-*+•]\s+(?:\[[ xX]\]\s+)?|\d+[.)]\s+|\d+、\s*)")
_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_BARE = re.compile(r"(?:(?:[\w-]++\.)++[^\W\d]{2,}|localhost|\d+(?:\.\d+){3})(?::\d+)?(?:[/?#]\S*)?")
_FILE_WITH_SPACES = re.compile(r"[^\s#]++(?: [^\s#]++)++(?<=\.pdf|docx|xlsx|pptx|html)", re.IGNORECASE)
_LINK_TEXT = re.compile(r"\[[^\[\]]*+\]\(")
_JOINT = re.compile(r"[,;|，；、](?=https?://)", re.IGNORECASE)
_IN_PROSE = re.compile(r"https?://[^\s<>\"`“”「」，。；、]+", re.IGNORECASE)
# Best first, for a table with several columns of addresses.
_HEADINGS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"urls?|uri|loc|href|网址|網址",
        r"links?|address(?:es)?|web ?sites?|(?:top )?pages?|sites?|domains?|链接|連結|地址|网站",
        r"(?:(?:page|web|full|source|target|article|网页|页面|文章)[ _-]?)(?:urls?|links?|address|链接|地址)",
    )
)


def read_urls(data: bytes) -> Iterator[str]:
    """Each entry, in order. One that is no URL comes too, so that its failure is reported."""
    source = Source(asyncio.run(unpacked(data)))
    if source.format.is_document or "\0" in (text := decode(source)):
        hint = "Save the list as text or CSV, with one URL a line."
        raise PincersError("invalid_argument", "the URL list is not a text file", hint)
    if re.match(r"\s*<(?:[!?]|html|urlset|sitemapindex|a\s)", text, re.IGNORECASE) and (
        links := _from_markup(text)
    ):
        return iter(links)
    if re.match(r"\s*[\[{]", text) and (values := _json_values(text)):
        return _from_json(values)
    sample = list(itertools.islice(_lines(text), _SAMPLE_LINES))
    for delimiter in "\t,;|":
        if table := _find_column(list(_rows(sample, delimiter)), delimiter):
            return _from_table(text, delimiter, *table)
    lines = itertools.dropwhile(lambda line: _rank(_bare(line)) < len(_HEADINGS), _lines(text))
    return (url for line in lines for url in _from_line(line))


def _lines(text: str, ignored: re.Pattern[str] = _IGNORED) -> Iterator[str]:
    lines = (match[0] for match in _LINE.finditer(text))
    return (line for line in lines if line.strip(_PADDING) and not ignored.match(line))


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """A stray quotation mark stays text, where a lenient reader would let it swallow the rows below."""
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(noted(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            yield [cell.strip(_PADDING) for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            yield [cell.strip(_PADDING + '"') for cell in taken[0].split(delimiter)]
            for line in taken[1:]:
                yield from _rows([line], delimiter)
        taken.clear()


def _find_column(rows: list[list[str]], delimiter: str) -> tuple[int, list[str]] | None:
    """The column of URLs and the header, if these rows are a table."""
    for row in itertools.takewhile(lambda row: not any(map(_SCHEME.search, row)), rows):
        rank, column = min((_rank(cell), index) for index, cell in enumerate(row))
        if len(row) > 1 and rank < len(_HEADINGS) and (_count_urls(rows, column) or len(rows) == 1):
            return column, row
    above = list(itertools.takewhile(lambda row: not any(map(_is_url, row)), rows))
    body = [row for row in rows if any(map(_is_url, row))]
    if len(widths := {len(row) for row in body}) != 1 or (width := widths.pop()) == 1:
        return None
    column = max(range(width), key=lambda index: _count_urls(body, index))
    if above and len(above[-1]) == width:
        return column, above[-1]
    # With no header, what follows a comma may be the rest of the URL, or more URLs.
    others = [cell for row in body for index, cell in enumerate(row) if index != column]
    is_plain = column or delimiter == "\t" or any(" " in cell for cell in others)
    return (column, []) if is_plain and not any(map(_SCHEME.search, others)) else None


def _count_urls(rows: list[list[str]], column: int) -> int:
    """A full address counts double: a bare one may be a file's name."""
    cells = [row[column] for row in rows if column < len(row)]
    return sum(2 if _SCHEME.search(cell) else _is_url(cell) for cell in cells)


def _from_table(text: str, delimiter: str, column: int, header: list[str]) -> Iterator[str]:
    rows = _rows(_lines(text, _IGNORED_ROW if column else _IGNORED), delimiter)
    for row in itertools.dropwhile(lambda row: row != header, rows) if header else rows:
        if row == header:
            continue
        if len(row) > len(header) == column + 1:  # The last cell's commas were not quoted.
            row[column] = delimiter.join(row[column:])
        if column < len(row):
            yield from _from_line(row[column])
        elif any(map(_SCHEME.search, row)):
            yield from _from_line(" ".join(row))


def _from_line(line: str) -> list[str]:
    entry = _bare(line)
    if not any(map(str.isalnum, entry)):
        return []
    entry = _JOINT.sub(" ", entry)
    if _SCHEME.match(entry) and (len(entry.split()) == 1 or _is_one_file(entry)):
        return [entry]
    # A link's text is not its target, even when it looks like one.
    if found := _IN_PROSE.findall(_LINK_TEXT.sub(" (", entry)):
        return [_without_punctuation(url) for url in found]
    words = [word.rstrip(",;") for word in entry.split()]
    if all(map(_BARE.fullmatch, words)):
        return words
    return [words[0] if _BARE.fullmatch(words[0]) else entry]


def _bare(line: str) -> str:
    """Without what surrounds an entry: padding, a bullet, quotes and a trailing comma."""
    entry = line.strip(_PADDING + ",;，；、")
    if bullet := _BULLET.match(entry):
        entry = entry[bullet.end() :]
    if (quoted := _QUOTED.fullmatch(entry)) and len(_SCHEME.findall(entry)) < 2:
        return (quoted[2] or quoted[3] or "").strip(_PADDING)
    return entry


def _without_punctuation(url: str) -> str:
    """A URL in a sentence ends at a bracket that it did not open."""
    depth = 0
    for bracket in re.finditer(r"[()\[\]（）]", url):
        depth += 1 if bracket[0] in "([（" else -1
        if depth < 0:
            return url[: bracket.start()]
    return url.rstrip(".,;:!?'’*")


def _is_one_file(entry: str) -> bool:
    return bool(_FILE_WITH_SPACES.fullmatch(entry)) and len(_SCHEME.findall(entry)) == 1


def _is_url(cell: str) -> bool:
    return bool(_SCHEME.match(cell) or _BARE.fullmatch(cell))


def _rank(heading: str) -> int:
    return next((rank for rank, name in enumerate(_HEADINGS) if name.fullmatch(heading)), len(_HEADINGS))


def _from_markup(text: str) -> list[str]:
    """A sitemap, or a browser's bookmarks."""
    if sitemap := read_sitemap(text):
        targets = sitemap.addresses
    else:
        import turbohtml

        anchors = turbohtml.parse(text, positions=False).select("a[href]")
        targets = ((anchor.attr("href") or "").strip() for anchor in anchors)
    return [target for target in targets if _SCHEME.match(target)]


def _json_values(text: str) -> list[Any]:
    """One JSON value, or one a line; nothing if it is neither."""
    for parts in ([text], _lines(text)):
        try:
            return [json.loads(part) for part in parts]
        except (ValueError, RecursionError):
            continue
    return []


def _from_json(values: list[Any]) -> Iterator[str]:
    pending = values[::-1]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield from _from_line(value)
        elif isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict) and value:
            key = min(value, key=_rank)
            is_named = _rank(key) < len(_HEADINGS)
            pending.append(value[key] if is_named else list(filter(_may_hold_url, value.values())))


def _may_hold_url(item: Any) -> bool:
    return not isinstance(item, str) or bool(_SCHEME.match(item))
