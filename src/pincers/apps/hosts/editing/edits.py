"""The smallest edits that turn one tree of settings into another."""

from collections.abc import Iterator
from typing import Any, Final, NamedTuple

Table = dict[str, Any]
KeyPath = tuple[Any, ...]
"""Keys from the top of the file. The last may be an index in a list."""
ABSENT: Final[Any] = object()


class Edit(NamedTuple):
    path: KeyPath
    value: Any = ABSENT
    """Without a value, the edit deletes."""


def edits_between(old: Any, new: Any, path: KeyPath = ()) -> Iterator[Edit]:
    if same(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in [*old, *(key for key in new if key not in old)]:
            yield from edits_between(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and same(new[: len(old)], old):
        yield from (Edit((*path, index), new[index]) for index in range(len(old), len(new)))
    elif isinstance(old, list) and isinstance(new, list) and new == [item for item in old if item in new]:
        yield from (Edit((*path, index)) for index in reversed(range(len(old))) if old[index] not in new)
    else:
        yield Edit(path, new)


def same(one: Any, other: Any) -> bool:
    """Unlike `==`, this tells false from 0, and finds NaN equal to itself."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(value, other[key]) for key, value in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return repr(one) == repr(other)


def value_at(tree: Any, path: KeyPath) -> Any:
    for key in path:
        tree = tree.get(key, ABSENT) if isinstance(tree, dict) else ABSENT
    return tree


def dotted(path: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")
