"""Takes the markup out of Markdown."""

import itertools
import re
from html import unescape

from pincers.markdown.marks import line_starts, mark, without_marks
from pincers.markdown.structure import Structure

FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[^\n:=]*+[:=])(.{0,20000}?)\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
_FENCED = re.compile(
    r"^[ \t]*+(`{3,}+(?=[^`\n]*$)|~{3,}+)[^\n]*\n(.*?)(?:^[ \t]*+\1[`~]*+[ \t]*+$\n?|\Z)",
    re.MULTILINE | re.DOTALL,
)
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]++(\S.*)|^(\S.*+)\n={3,}[ \t]*$", re.MULTILINE)
_HEADING_START = re.compile(r"#{1,6} +|[^\n]*")
_TARGET = r"\((?:[^()\n]|\([^()\n]*+\))*+\)"
_LABEL = r"(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+"
_LITERAL = re.compile(r"\\([!-/:-@\[-`{-~])|(?<!`)(`{1,3}+)(?!`)([^\n]{1,500}?)(?<!`)\2(?!`)")
_LINK = re.compile(rf"!?\[({_LABEL})\]{_TARGET}")
_DEFINITION = re.compile(r"^ {0,3}\[(?!\^)([^\[\]\n]++)\]:[ \t]*+\S++(?:[ \t]++[\"'(].*)?$\n?", re.MULTILINE)
_REFERENCE = re.compile(r"!?\[([^\[\]\n]++)\](?:\[([^\[\]\n]*+)\])?")
_FORMULA = re.compile(r"\$(?<![^\n]\$)\$.*\$\$$", re.MULTILINE)
_TABLE_RULE = re.compile(r"^(?=[^|\n]*+\|)(?=[^-\n]*+-)[ \t|:-]++$\n?", re.MULTILINE)
_TABLE_ROW = re.compile(r"^\|(.*)\|[ \t]*$", re.MULTILINE)
_TAGS = "a|b|br|code|details|div|em|h[1-6]|i|img|kbd|p|picture|source|span|strong|sub|summary|table|t[dhr]|u"
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"<!-- ((?:page|slide) \d+) -->", r"[\1]"),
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
_HIDE = {ord(sign): 0xFDD0 + index for index, sign in enumerate(_PUNCTUATION)}
_HIDDEN = re.compile("[\ufdd0-\ufde2]")
_ENTITY = re.compile(r"&#?\w{1,30};")


def first_heading(markdown: str) -> str:
    match = _HEADING.search(_FENCED.sub("", markdown[:20_000]))
    return to_text("# " + re.sub("</?sup>", "", match[1] or match[2])).strip() if match else ""


def to_structured_text(markdown: str, structure: Structure) -> tuple[str, Structure]:
    """The words, and where the headings and anchors have moved to."""
    offsets = sorted({*(each.offset for each in structure.headings), *structure.anchors.values()})
    cuts = [found.end() for offset in offsets if (found := _HEADING_START.match(markdown, offset))]
    pieces = (markdown[start:end] for start, end in itertools.pairwise([0, *cuts, None]))
    marks = {offset: mark(number) for number, offset in enumerate(offsets)}
    marked = "".join(piece + its for piece, its in zip(pieces, [*marks.values(), ""], strict=True))
    text, lines = without_marks(to_text(marked))
    start_of = line_starts(text)
    kept = Structure(
        [each for each in structure.headings if marks[each.offset] in lines], anchors=structure.anchors
    )
    return text, kept.moved(lambda offset: start_of(lines.get(marks[offset], 0)))


def to_text(markdown: str) -> str:
    """The words of a Markdown document, without markup or link targets. Table cells are separated by tabs."""
    if front := FRONT_MATTER.match(markdown):
        markdown = markdown[front.end() :]
    text = _FENCED.sub(lambda match: match[2].translate(_HIDE), markdown)
    text = _FORMULA.sub(lambda match: match[0].translate(_HIDE), text)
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
