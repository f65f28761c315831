"""The classes, roles and inline styles of a page, read once, so that a pass can skip it cheaply."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import cast

from turbohtml import Element, XPath

_VALUES = {name: XPath(f".//@{name}") for name in ("class", "role", "style")}
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
# Each name in a selector costs a walk of the tree. Past this many, one walk in Python is cheaper.
_MOST_IN_SELECTOR = 16


class ClassNames:
    """The class names that match `pattern` whole, in lower case. Each contains one of `hints`."""

    def __init__(self, hints: str, pattern: str = "") -> None:
        self.hints = hints.split()
        self._pattern = pattern or "|".join(self.hints)

    @cached_property
    def matches(self) -> Callable[[str], object]:
        return re.compile(self._pattern).fullmatch

    def on(self, element: Element) -> bool:
        return any(map(self.matches, (element.attr("class") or "").lower().split()))


class Markup:
    """What stood under `root` when it was first asked for. The elements are looked up afresh each time."""

    def __init__(self, root: Element) -> None:
        self.root = root

    @cached_property
    def roles(self) -> set[str]:
        return self._values("role")

    @cached_property
    def styles(self) -> set[str]:
        return self._values("style")

    def class_names(self, wanted: ClassNames) -> set[str]:
        names, folded = self._classes
        found = set()
        for hint in wanted.hints:
            at = folded.find(hint)
            while at >= 0:
                start, end = folded.rfind(" ", 0, at) + 1, folded.find(" ", at)
                if end - start < 80 and wanted.matches(folded[start:end]):
                    found.add(names[start:end])
                at = folded.find(hint, end)
        return found

    def with_class(self, wanted: ClassNames) -> list[Element]:
        names = self.class_names(wanted)
        if len(names) <= _MOST_IN_SELECTOR and all(map(_PLAIN_NAME.fullmatch, names)):
            return self.root.select(",".join(f".{name}" for name in names)) if names else []
        classed = self.root.select("[class]")
        return [each for each in classed if not names.isdisjoint((each.attr("class") or "").split())]

    def with_role(self, *roles: str) -> list[Element]:
        selector = ",".join(f"[role={role}]" for role in roles if role in self.roles)
        return self.root.select(selector) if selector else []

    def with_style(self, test: Callable[[str], object]) -> list[Element]:
        """The elements whose inline style passes `test`."""
        styles = set(filter(test, self.styles))
        styled = self.root.select("[style]") if styles else []
        return [each for each in styled if each.attr("style") in styles]

    @cached_property
    def _classes(self) -> tuple[str, str]:
        """Every name between spaces: as written, and in lower case at the same offsets."""
        names = " ".join(set(" ".join(self._values("class")).split())) + " "
        return names, names.encode(errors="replace").lower().decode()

    def _values(self, attribute: str) -> set[str]:
        return set(cast("list[str]", _VALUES[attribute](self.root)))
