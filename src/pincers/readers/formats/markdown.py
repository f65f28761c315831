"""Markdown: reading a site's own, writing tables and links, and taking the markup out again."""

import re
from collections.abc import Iterable, Sequence
from html import unescape

from pincers.readers.document import Document

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[^\n:=]*+[:=])(.{0,20000}?)\n\1[ \t]*(?:\n|\Z)", re.DOTALL
)
_FIELD = re.compile(
    r"^(title|author|description|date)[ \t]*[:=][ \t]*(?:[>|][+-]?\n[ \t]+)?(\S.*)", re.MULTILINE
)
_FENCED = re.compile(
    r"^[ \t]*+(`{3,}+(?=[^`\n]*$)|~{3,}+)[^\n]*\n(.*?)(?:^[ \t]*+\1[`~]*+[ \t]*+$\n?|\Z)",
    re.MULTILINE | re.DOTALL,
)
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]++(\S.*)|^(\S.*+)\n={3,}[ \t]*$", re.MULTILINE)
# Only what a Markdown parser would act on is escaped. Each pattern starts with its mark, for a fast search.
_SPECIAL = {
    mark: re.compile(re.escape(mark) + context)
    for mark, context in {
        "\\": r"(?![^!-/:-@\[-`{-~\n])",
        "`": "",
        "*": r"(?:(?<! \*)|(?! ))",
        "_": r"(?:(?<![^\W_]_)|(?![^\W_]))",
        "]": r"(?=\()",
        "<": "(?=[a-zA-Z/!])",
        "&": r"(?=#?\w{1,30};)",
        "~": "(?=~)",
    }.items()
}
_CELL, _ROW = "\x1f", "\x1e"

_TARGET = r"\((?:[^()\n]|\([^()\n]*+\))*+\)"
_LABEL = r"(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+"
_LITERAL = re.compile(r"\\([!-/:-@\[-`{-~])|(?<!`)(`{1,3}+)(?!`)([^\n]{1,500}?)(?<!`)\2(?!`)")
_LINK = re.compile(rf"!?\[({_LABEL})\]{_TARGET}")
_DEFINITION = re.compile(r"^ {0,3}\[(?!\^)([^\[\]\n]++)\]:[ \t]*+\S++(?:[ \t]++[\"'(].*)?$\n?", re.MULTILINE)
_REFERENCE = re.compile(r"!?\[([^\[\]\n]++)\](?:\[([^\[\]\n]*+)\])?")
_TABLE_RULE = re.compile(r"^(?=[^|\n]*+\|)(?=[^-\n]*+-)[ \t|:-]++$\n?", re.MULTILINE)
_TABLE_ROW = re.compile(r"^\|(.*)\|[ \t]*$", re.MULTILINE)
_TAGS = "a|b|br|code|details|div|em|h[1-6]|i|img|kbd|p|picture|source|span|strong|sub|summary|table|t[dhr]|u"
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"<!-- (page \d+) -->", r"[\1]"),
        (r"<!--(?:[^<>]|<(?!!--)|(?<!--)>)*+>", ""),
        (r"<br ?/?>|</t[dh]>", " "),
        (r"<sup>([^<>]*+)</sup>", r"^\1"),
        (rf"</?(?:{_TAGS})(?:\s[^<>]*+)?/?>", ""),
        (r"<((?:https?|mailto):[^<>\s]++)>", r"\1"),
        (r"^(?: {0,3}> ?)++", ""),
        (r"^ {0,3}#{1,6}[ \t]++(.*?)(?: #++)?$", r"\1"),
        (r"^ {0,3}(?:={3,}+|(?:[-*_] ?){3,}+)$\n?", ""),
        (r"\*\*(?=\S)((?:[^*\n]|\*(?!\*))++\*?)(?<=\S)\*\*", r"\1"),
        (r"\*(?<![a-zA-Z0-9*]\*)(?=\S)([^*\n]++)(?<=\S)\*", r"\1"),
        (r"_(?<!\w_)(_?)(?=\S)([^_\n]++)(?<=\S)_\1(?!\w)", r"\2"),
        (r"~~(?=\S)([^~\n]++)~~", r"\1"),
        (r"\\$", ""),
    )
]
# While markup is removed, literal punctuation waits among the noncharacters, which text never holds.
_PUNCTUATION = "!#&()*+-:<=>[\\]_`|~"
_HIDE = {ord(mark): 0xFDD0 + index for index, mark in enumerate(_PUNCTUATION)}
_HIDDEN = re.compile("[\ufdd0-\ufde2]")
_ENTITY = re.compile(r"&#?\w{1,30};")


def read_markdown(text: str) -> Document:
    """A site's own Markdown, as it is."""
    front = _FRONT_MATTER.match(text)
    fields = {key: value.strip().strip("\"'") for key, value in _FIELD.findall(front[2])} if front else {}
    title = fields.pop("title", "") or first_heading(text[front.end() :] if front else text)
    metadata = {"published" if key == "date" else key: value for key, value in fields.items()}
    return Document(text, "text/markdown", "markdown", title, metadata)


def first_heading(markdown: str) -> str:
    match = _HEADING.search(_FENCED.sub("", markdown[:20_000]))
    return to_text("# " + re.sub("</?sup>", "", match[1] or match[2])).strip() if match else ""


def headings_of(markdown: str) -> dict[str, int]:
    """The level of each heading, by its words as `to_text` gives them."""
    found = re.findall(r"^(#{1,6}) +(\S.*)", _FENCED.sub("", markdown), re.MULTILINE)
    lines = to_text("\n".join(f"# .{words}" for _, words in found)).split("\n")
    return {line[1:]: len(marks) for line, (marks, _) in zip(lines, found, strict=False)}


def escape(text: str) -> str:
    """Text that stays text inside a line of Markdown."""
    for mark, pattern in _SPECIAL.items():
        if mark in text:
            text = pattern.sub("\\\\" + mark.replace("\\", "\\\\"), text)
    return text


def escape_start(line: str) -> str:
    """Keeps the first character of a line from opening a heading, a quotation or a table."""
    return "\\" + line if line.startswith(("#", ">", "|", "===", "---")) else line


def fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
    return f"{fence}\n{code}\n{fence}"


def link(label: str, url: str) -> str:
    """`label` is Markdown already."""
    target = re.sub(r"[\s()<>\\]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), url)
    label = re.sub(r"\\.|[\[\]]", lambda match: "\\" + match[0][-1], label)
    return f"[{label}]({target})"


def table(rows: Iterable[Sequence[str]], *, escaped: bool = True) -> str:
    """A table headed by its first row. Short rows are not padded, so that the size stays linear."""
    # Cells are escaped all at once, between separators that printable text never holds.
    lines = list(map(_CELL.join, rows))
    width = 1 + max([line.rstrip(_CELL).count(_CELL) for line in lines])
    if lines[0].count(_CELL) >= width:  # Spreadsheets save empty columns to the right of the data.
        lines = [_CELL.join(line.split(_CELL, width)[:width]) for line in lines]
    lines[:1] = [lines[0] + _CELL * (width - 1 - lines[0].count(_CELL)), _CELL.join(["---"] * width)]
    cells = _ROW.join(lines)
    cells = (cells if escaped else escape(cells)).replace("|", "\\|").replace("\n", "<br>")
    return "| " + cells.replace(_CELL, " | ").replace(_ROW, " |\n| ") + " |"


def to_text(markdown: str) -> str:
    """The words of a Markdown document, without markup or link targets. Table cells are separated by tabs."""
    if front := _FRONT_MATTER.match(markdown):
        markdown = markdown[front.end() :]
    text = _FENCED.sub(lambda match: match[2].translate(_HIDE), markdown)
    text = _LITERAL.sub(lambda match: (match[1] or match[3]).translate(_HIDE), text)
    text = _without_links(text)
    text = _TABLE_RULE.sub("", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = _TABLE_ROW.sub(lambda match: "\t".join(map(str.strip, match[1].split("|"))), text)
    text = _ENTITY.sub(lambda match: unescape(match[0]), text)
    return _HIDDEN.sub(lambda match: _PUNCTUATION[ord(match[0]) - 0xFDD0], text).strip("\n")


def _without_links(text: str) -> str:
    text = _LINK.sub(lambda match: _LINK.sub(r"\1", match[1]), text)
    if not (defined := {label.lower() for label in _DEFINITION.findall(text)}):
        return text
    return _REFERENCE.sub(
        lambda match: match[1] if (match[2] or match[1]).lower() in defined else match[0],
        _DEFINITION.sub("", text),
    )
