"""TOML, edited with tomlkit."""

import contextlib
import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, InlineTable, Table

from pincers.apps.hosts.editing.edits import ABSENT, Edit, value_at

NAME = "TOML"

_LINE_WIDTH = 100
_HEADER = re.compile(r"(?:#.*\n)+\r?\n|#:.*\n")
_TRAILING_COMMENTS = re.compile(r"(?:^[ \t]*(?:#.*|\r)?(?:\n|\Z))*\Z", re.MULTILINE)
# What tomllib says of an inline table with several lines or a last comma.
_LONG_INLINE_TABLE = ("Invalid initial character for a key part", "Unclosed inline table")


def parse(text: str) -> Any:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # tomlkit reads TOML 1.1. It is not asked about anything else, since tomllib also checks its edits.
        if str(error).startswith(_LONG_INLINE_TABLE):
            with contextlib.suppress(TOMLKitError):
                return tomlkit.parse(text).unwrap()
        raise


def apply(text: str, edit: Edit, newline: str) -> str:
    if isinstance(edit.value, dict):
        # tomlkit would put a new table after its siblings, between the next section and that one's comment.
        with contextlib.suppress(tomllib.TOMLDecodeError):  # An inline table cannot be extended so.
            longer = text + (newline if text else "") + _section(edit).replace("\n", newline)
            parse(longer)
            return longer
    elif len(edit.path) == 1 and edit.value is not ABSENT and edit.path[0] not in parse(text):
        top = found.end() if (found := _HEADER.match(text)) else 0
        return text[:top] + _section(edit).replace("\n", newline) + text[top:]
    elif edit.value is ABSENT and isinstance(table := value_at(parse(text), edit.path), dict):
        # The sections of one table may stand apart, each with other sections' comments at its end.
        for key in reversed([key for key, value in table.items() if isinstance(value, dict)]):
            text = apply(text, Edit((*edit.path, key)), newline)
        if value_at(parse(text), edit.path) is ABSENT:
            return text
    document = tomlkit.parse(text)
    parent: Any = document
    for key in edit.path[:-1]:
        parent = parent[key]
    key = edit.path[-1]
    if edit.value is ABSENT:
        return _without(text, document, parent, key)
    if isinstance(parent, Array):
        parent.append(edit.value)
    else:
        _put(parent, key, _inline(edit.value) if isinstance(edit.value, dict) else _item(edit.value))
    written = tomlkit.dumps(document)
    return re.sub(r"(?<!\r)\n", newline, written) if text.count("\n") == text.count("\r\n") else written


def _put(table: Any, key: str, value: Any) -> None:
    """A new key goes above the comments that end a section, since they are about the next one."""
    body, ending = table.value.body if isinstance(table, Table) else [], []
    while body and body[-1][0] is None:
        ending.append(body.pop())
    table[key] = value
    body.extend(reversed(ending))


def _section(edit: Edit) -> str:
    tree = _item(edit.value)
    for key in reversed(edit.path):
        tree = {key: tree}
    return tomlkit.dumps(tree)


def _item(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _item(inner) for key, inner in value.items()}
    if not isinstance(value, list) or len(repr(value)) < _LINE_WIDTH:
        return value
    array, per_line = tomlkit.array(), max(1, _LINE_WIDTH // (4 + max(map(len, map(str, value)))))
    for start in range(0, len(value), per_line):
        array.add_line(*value[start : start + per_line])
    array.add_line(indent="")
    return array


def _inline(values: dict[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update({key: _inline(value) if isinstance(value, dict) else value for key, value in values.items()})
    return table


def _without(text: str, document: tomlkit.TOMLDocument, parent: Any, key: str | int) -> str:
    is_section = isinstance(parent[key], dict) and not isinstance(parent[key], InlineTable)
    del parent[key]
    shorter = tomlkit.dumps(document)
    if not is_section:
        return shorter
    # To tomlkit, the comments above the next section belong to the deleted one. They are put back.
    lines, kept = text.splitlines(keepends=True), shorter.splitlines(keepends=True)
    start = next((index for index, line in enumerate(kept) if line != lines[index]), len(kept))
    end = start + len(lines) - len(kept)
    if lines[end:] != kept[start:]:
        return shorter
    before, deleted, after = ("".join(part) for part in (lines[:start], lines[start:end], lines[end:]))
    comments = found[0] if (found := _TRAILING_COMMENTS.search(deleted)) else ""
    # The line break that set the section off goes with it.
    if not comments + after or comments.startswith(("\n", "\r\n")):
        before = re.sub(r"(?<=\n)\r?\n\Z" if comments else r"\r?\n\Z", "", before)
    return before + comments + after
