"""Knows a page of nothing but prose. There is nothing to choose in it, so it needs no model."""

from turbohtml import Element, Node, Text

from pincers.html.normalise.dom import is_empty
from pincers.html.visibility.prune import count_letters

_FRAME = frozenset(("header", "nav", "aside", "footer"))
_WRAPPERS = frozenset(("div", "main", "article", "section"))
_NOT_PROSE = "div, article, nav, aside, footer, form, dialog, center, button, label, table:not(:has(th))"
_MOST_BOXES = 20
_LEAST_LETTERS = 100
# A site's name and its copyright. More than that may be the page's lead, or a note.
_MOST_FRAME_PROSE = 150
_MOST_LINKED = 0.1


def frame_of_plain_page(body: Element) -> list[Element] | None:
    """The site's header, menus and footer, if all else is one flow of prose."""
    if len(body.find_all("div", limit=_MOST_BOXES)) == _MOST_BOXES:
        return None
    frame: list[Element] = []
    parts: list[Node] = [body]
    while len(parts) == 1 and isinstance(box := parts[0], Element) and (box is body or box.tag in _WRAPPERS):
        is_sites = box.closest("main, article") is None
        parts = []
        for child in filter(_shows, box.children):
            if is_sites and isinstance(child, Element) and child.tag in _FRAME:
                frame.append(child)
            else:
                parts.append(child)
    boxes = [part for part in parts if isinstance(part, Element)]
    if any(each.matches(_NOT_PROSE) or each.select_one(_NOT_PROSE) for each in boxes):
        return None
    around, linked_around = sum(map(count_letters, frame)), _linked(frame)
    letters = count_letters(body) - around
    is_plain = (
        letters > max(_LEAST_LETTERS, around)
        and _linked([body]) - linked_around <= _MOST_LINKED * letters
        and around - linked_around <= _MOST_FRAME_PROSE
        and not any(part.find("h1") for part in frame)
    )
    return frame if is_plain else None


def _shows(node: Node) -> bool:
    return not is_empty(node) if isinstance(node, Element) else type(node) is Text and bool(node.data.strip())


def _linked(boxes: list[Element]) -> int:
    return sum(count_letters(link) for box in boxes for link in box.iter_elements("a"))
