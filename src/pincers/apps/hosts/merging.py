"""A host's settings with a plan added or taken out. Pure."""

from copy import deepcopy
from typing import Any

from pincers.apps.hosts.editing.edits import ABSENT, KeyPath, Table, dotted, same, value_at
from pincers.apps.hosts.plan import Plan
from pincers.apps.hosts.receipt import Receipt


class ConflictError(Exception):
    """The file holds something else where Pincers must go."""


def with_plan(current: Table, plan: Plan) -> Table:
    values = deepcopy(current)
    entry = _container(values, plan.entry, dict)
    if "command" in plan.required and entry.keys() & {"url", "httpUrl"}:
        raise ConflictError(f"{dotted(plan.entry)} already points at a URL")
    entry.update(plan.required)
    for key, default in plan.defaults.items():
        own = entry.setdefault(key, default)
        if isinstance(default, dict):
            own = _container(values, (*plan.entry, key), dict)
            own.update(default | own)
        elif isinstance(default, list):
            own = _container(values, (*plan.entry, key), list)
            own.extend([item for item in default if item not in own])
    for path, value in plan.shared.items():
        _container(values, path[:-1], dict)[path[-1]] = value
    for path, item in plan.listed.items():
        if item not in (items := _container(values, path, list)):
            items.append(item)
    return values


def without_plan(current: Table, plan: Plan, receipt: Receipt) -> Table:
    values = deepcopy(current)
    if value_at(values, plan.entry) is not ABSENT:
        del value_at(values, plan.entry[:-1])[plan.entry[-1]]
    replaced = dict(receipt.replaced)
    for path, ours in plan.shared.items():
        if same(value_at(values, path), ours):  # Otherwise the user has changed it since.
            if path in replaced:
                value_at(values, path[:-1])[path[-1]] = replaced[path]
            else:
                del value_at(values, path[:-1])[path[-1]]
    for path, item in plan.listed.items():
        if isinstance(items := value_at(values, path), list) and (*path, item) not in receipt.present:
            items[:] = [each for each in items if each != item]
    for path in reversed(_containers(plan)):
        was_emptied = value_at(values, path) in ({}, []) and value_at(current, path)
        if was_emptied and path in replaced:
            value_at(values, path[:-1])[path[-1]] = replaced[path]
        elif was_emptied and path not in receipt.present:
            del value_at(values, path[:-1])[path[-1]]
    return values


def record(current: Table, plan: Plan, receipt: Receipt) -> None:
    """Note what `without_plan` must leave or put back."""
    receipt.present += [path for path in _containers(plan) if value_at(current, path) is not ABSENT]
    for path, item in plan.listed.items():
        if isinstance(items := value_at(current, path), list) and item in items:
            receipt.present.append((*path, item))
    receipt.replaced += [
        (path, old) for path in plan.shared if (old := value_at(current, path)) is not ABSENT
    ]
    receipt.replaced += [(path, None) for path in _containers(plan) if value_at(current, path) is None]


def _containers(plan: Plan) -> list[KeyPath]:
    """The tables and lists that a plan may have to make, outermost first."""
    deepest = [plan.entry[:-1], *(path[:-1] for path in plan.shared), *plan.listed]
    return sorted(
        {path[: depth + 1] for path in deepest for depth in range(len(path))}, key=lambda p: (len(p), p)
    )


def _container(values: Table, path: KeyPath, kind: type) -> Any:
    place: Any = values
    for depth, key in enumerate(path, 1):
        expected = kind if depth == len(path) else dict
        if place.get(key) is None:
            place[key] = expected()
        place = place[key]
        if not isinstance(place, expected):
            raise ConflictError(f"{dotted(path[:depth])} is not a {'list' if expected is list else 'table'}")
    return place
