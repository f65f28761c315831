"""JSON, with or without the comments, bare keys and trailing commas of JSON5.

json5 reads the values but cannot write comments back, so an edit is spliced into the text.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from pincers.apps.hosts.editing.edits import ABSENT, Edit

NAME = "JSON"

_COMMENT = r"//[^\r\n\u2028\u2029]*+|/\*.*?\*/"
_TOKEN = re.compile(
    rf"""(?:[\s\ufeff]++|{_COMMENT})*+("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[][{{}}:,]|[^][{{}}:,\s/]++|\Z)""",
    re.DOTALL,
)
_REST_OF_LINE = re.compile(rf"(?:[ \t]*+(?:{_COMMENT}))*+[ \t]*+(?=[\r\n])", re.DOTALL)
_LINE_BEFORE = re.compile(r"\r?\n([ \t]*)\Z")
_INDENT = re.compile(r"^[ \t]+(?=[\"'\w])", re.MULTILINE)


@dataclass
class _Span:
    """Where a value stands. In an object, `start` is the start of its key."""

    start: int
    value_start: int
    end: int
    key: str = ""
    comma: int | None = None
    children: list["_Span"] = field(default_factory=list)


def parse(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        import json5  # It is far slower, and most files do not need it.

        return json5.loads(_with_a_value(text))


def apply(text: str, edit: Edit, newline: str) -> str:
    text = _with_a_value(text, newline)
    parent = _scan(text, 0)
    for key in edit.path[:-1]:
        parent = _child(parent, key) or parent
    key = edit.path[-1]
    found = _child(parent, key)
    if edit.value is ABSENT:
        return _delete(text, parent, found) if found else text
    if found:
        value = _written(text, edit.value, _indent_at(text, found.start), newline)
        return text[: found.value_start] + value + text[found.end :]
    label = "" if isinstance(key, int) else json.dumps(key, ensure_ascii=False) + ": "
    return _append(text, parent, label, edit.value, newline)


def _with_a_value(text: str, newline: str = "\n") -> str:
    """A file of only spaces and comments counts as an empty object."""
    token = _TOKEN.match(text)
    if not token or token[1]:
        return text
    return text + (newline if text and not text.endswith("\n") else "") + "{}" + newline


def _token(text: str, position: int) -> re.Match[str]:
    token = _TOKEN.match(text, position)
    if not token or not token[1]:
        raise ValueError("it ends too soon")
    return token


def _scan(text: str, position: int) -> _Span:
    opening = _token(text, position)
    span = _Span(opening.start(1), opening.start(1), opening.end())
    if opening[1] not in ("{", "["):
        return span
    while (token := _token(text, span.end))[1] not in ("}", "]"):
        if token[1] == ",":
            span.children[-1].comma, span.end = token.start(1), token.end()
            continue
        child = _scan(text, _token(text, token.end()).end() if opening[1] == "{" else span.end)
        if opening[1] == "{":
            child.start, child.key = token.start(1), token[1]
        span.children.append(child)
        span.end = child.end
    span.end = token.end()
    return span


def _child(parent: _Span, key: str | int) -> _Span | None:
    if isinstance(key, int):
        return parent.children[key] if key < len(parent.children) else None
    # Of two equal keys the last one counts, as it does for the hosts.
    return next((child for child in reversed(parent.children) if _name(child.key) == key), None)


def _name(key: str) -> str:
    return next(iter(parse(f"{{{key}: 0}}"))) if "\\" in key else key[1:-1] if key[0] in "\"'" else key


def _indent_at(text: str, position: int) -> str | None:
    """None when something else stands before `position` on its line."""
    before = _LINE_BEFORE.search(text, max(0, text.rfind("\n", 0, position) - 1), position)
    return before[1] if before else None


def _written(text: str, value: Any, indent: str | None, newline: str) -> str:
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=_step(text)).replace("\n", newline + indent)


def _step(text: str) -> str:
    return found[0] if (found := _INDENT.search(text)) else "  "


def _append(text: str, parent: _Span, label: str, value: Any, newline: str) -> str:
    if not parent.children:
        line = text[text.rfind("\n", 0, parent.value_start) + 1 : parent.value_start]
        outer = line[: len(line) - len(line.lstrip(" \t"))]
        inner, place = outer + _step(text), parent.value_start + 1
        place = rest.end() if (rest := _REST_OF_LINE.match(text, place)) else place
        closing = newline + outer if place == parent.end - 1 else ""
        added = newline + inner + label + _written(text, value, inner, newline) + closing
        return text[:place] + added + text[place:]
    last = parent.children[-1]
    indent = _indent_at(text, last.start)
    place = last.end if last.comma is None else last.comma + 1
    if indent is not None and (rest := _REST_OF_LINE.match(text, place)):
        place = rest.end()  # A comment at the end of the line stays with its value.
    added = (" " if indent is None else newline + indent) + label + _written(text, value, indent, newline)
    if last.comma is not None:
        return text[:place] + added + "," + text[place:]
    return text[: last.end] + "," + text[last.end : place] + added + text[place:]


def _delete(text: str, parent: _Span, child: _Span) -> str:
    start, end = child.start, child.end
    if child.comma is not None:
        text = text[: child.comma] + text[child.comma + 1 :]
    if _indent_at(text, start) is None:
        start -= text[start - 1] == " "
    else:
        line_break = text.rfind("\n", 0, start)
        line_break -= text[line_break - 1] == "\r"
        # Without the line break, a comment on the line above would swallow what follows on this one.
        above = text[text.rfind("\n", 0, line_break) + 1 : line_break]
        start = line_break if text[end] in "\r\n" or "//" not in above else start
    text = text[:start] + text[end:]
    if len(parent.children) == 1:
        inside, closing = parent.value_start + 1, _scan(text, parent.value_start).end - 1
        return text if text[inside:closing].strip() else text[:inside] + text[closing:]
    if child.comma is None and (comma := parent.children[-2].comma) is not None:
        return text[:comma] + text[comma + 1 :]
    return text
