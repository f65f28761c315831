"""The classes, roles and inline styles of a page, read once.

A selector costs a walk of the tree for each class that it names. Here the page's own names say where to look.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import chain

from turbohtml import Element

_WHOLE_NAME = re.compile(r"\.([\w-]+)")
_PART_OF_NAME = re.compile(r"\[class\W?=([\w-]+)")
_LONGEST_NAME = 80


class ClassNames:
    """The class names that match `pattern` whole, in lower case. Each contains one of `hints`.

    With no pattern, the hints are the names.
    """

    def __init__(self, hints: str, pattern: str = "") -> None:
        self.names = set() if pattern else set(hints.split())
        self.parts = hints.split() if pattern else []
        self._pattern = pattern

    @cached_property
    def matches(self) -> Callable[[str], object]:
        return re.compile(self._pattern).fullmatch if self._pattern else self.names.__contains__

    def on(self, element: Element) -> bool:
        return any(map(self.matches, (element.attr("class") or "").lower().split()))


class Selector:
    """A CSS selector in two lists. Whatever matches `by_class` has one of the classes that it names."""

    def __init__(self, by_class: str, others: str = "") -> None:
        self.by_class, self.others = by_class, others
        self.css = f"{others}, {by_class}" if others else by_class
        self.names = set(_WHOLE_NAME.findall(by_class.lower()))
        self.parts = set(_PART_OF_NAME.findall(by_class.lower()))


class _Attribute:
    """The elements that have an attribute, by its values."""

    def __init__(self, root: Element, name: str) -> None:
        self._name = name
        self._elements = root.select(f"[{name}]")
        self.places: dict[str, list[int]] = defaultdict(list)
        for place, element in enumerate(self._elements):
            self.places[element.attr(name) or ""].append(place)

    def having(self, values: Collection[str], root: Element) -> list[Element]:
        """Those that still have one of these values, and are still under `root`."""
        if not values:
            return []
        places = sorted(chain.from_iterable(map(self.places.__getitem__, values)))
        elements = map(self._elements.__getitem__, places)
        return [each for each in elements if root in each.ancestors and each.attr(self._name) in values]


class _Classes(_Attribute):
    def __init__(self, root: Element) -> None:
        super().__init__(root, "class")
        self._values_with: dict[str, list[str]] = defaultdict(list)
        for value in self.places:
            for name in value.lower().split():
                self._values_with[name].append(value)
        self._listed = " ".join(self._values_with) + " "

    def names(self, wanted: ClassNames | Selector) -> list[str]:
        """Those of the page that are wanted whole, or that contain a wanted part."""
        listed, found = self._listed, list(filter(self._values_with.__contains__, wanted.names))
        for part in filter(listed.__contains__, wanted.parts):
            end = 0
            while (at := listed.find(part, end)) >= 0:
                end = listed.find(" ", at)
                found.append(listed[listed.rfind(" ", 0, at) + 1 : end])
        return found

    def named(self, names: list[str], root: Element) -> list[Element]:
        return (
            self.having({value for name in names for value in self._values_with[name]}, root) if names else []
        )


class Markup:
    """Finds what stands under `root` now, among the elements that were there from the start.

    `page` is that of a larger part of the same page, whose classes then need no second reading.
    """

    def __init__(self, root: Element, page: "Markup | None" = None) -> None:
        self.root = root
        self._classes: _Classes = page._classes if page else _Classes(root)

    def select(self, selector: Selector) -> list[Element]:
        """In the order of the page."""
        named = self._classes.named(self._classes.names(selector), self.root)
        found = [element for element in named if element.matches(selector.by_class)]
        others = self.root.select(selector.others) if selector.others else []
        if not (found and others):
            return found or others
        both = {*found, *others}
        return list(filter(both.__contains__, self.root.iter_elements({each.tag for each in both})))

    def with_class(self, wanted: ClassNames) -> list[Element]:
        hinted = self._classes.names(wanted)
        names = [name for name in hinted if len(name) < _LONGEST_NAME and wanted.matches(name)]
        return self._classes.named(names, self.root)

    def with_role(self, *roles: str) -> list[Element]:
        return self._roles.having(self._roles.places.keys() & roles, self.root)

    def with_style(self, test: Callable[[str], object]) -> list[Element]:
        """The elements whose inline style passes `test`."""
        return self._styles.having(set(filter(test, self._styles.places)), self.root)

    @cached_property
    def _roles(self) -> _Attribute:
        return _Attribute(self.root, "role")

    @cached_property
    def _styles(self) -> _Attribute:
        return _Attribute(self.root, "style")
