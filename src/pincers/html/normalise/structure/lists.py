"""Lists and quotes: well formed, not empty, and never nested deeper than a reader can follow."""

from turbohtml import Element, Text

from pincers.html.normalise.dom import (
    HEADINGS,
    Context,
    after,
    before,
    child_elements,
    enclosing,
    is_empty,
    number,
)

# Every level is repeated on every line within it, and past this depth the renderer gives up and writes HTML.
_MAX_DEPTH = 8


def repair(root: Element, context: Context) -> None:
    for item in root.find_all("li"):
        _adopt(item)
    depths: dict[Element | None, int] = {None: 0}
    for element in root.select("ul, ol, blockquote"):
        depths[element] = depths[enclosing(element, "ul, ol, blockquote")] + 1
    for nested, depth in depths.items():
        if nested is not None and (depth > _MAX_DEPTH or _only_lays_out(nested, context)):
            _dissolve(nested)
    for item in root.find_all("li"):
        _repair_item(item)
    for element in root.select("ul, ol"):
        _repair_list(element)
    for element in root.select("ul + ul"):
        if isinstance(previous := before(element), Element) and previous.tag == "ul":
            previous.extend(element.extract().children)


def _only_lays_out(element: Element, context: Context) -> bool:
    """Cards and posts are often items of a list, whose bullets and indents would say nothing."""
    if element.tag == "blockquote":
        return context.output == "text" or is_empty(element)
    return element.tag == "ul" and not enclosing(element, "li") and element.select_one(HEADINGS) is not None


def _dissolve(element: Element) -> None:
    element.tag = "div"
    for child in child_elements(element):
        if child.tag == "li":
            child.tag = "div"


def _adopt(item: Element) -> None:
    """Give a list to an item that has none."""
    parent = item.parent
    if not isinstance(parent, Element) or parent.tag in ("ul", "ol"):
        return
    previous = before(item)
    if parent.tag == "div" and (outer := parent.parent) and outer.matches("ul, ol"):
        parent.unwrap()
    elif enclosing(item, "li"):
        item.tag = "div"
    elif isinstance(previous, Element) and previous.tag == "ul":
        previous.append(item)
    else:
        item.wrap(Element("ul"))


def _repair_item(item: Element) -> None:
    if is_empty(item):
        item.extract()
        return
    while (first := item.find()) and before(first) is None and first.tag != "input":
        if first.tag in ("div", "p", "hr") and is_empty(first):
            first.extract()
        elif first.tag == "div" and after(first) is None:
            first.unwrap()  # It would put blank lines between the items.
        else:
            if first.tag in ("ul", "ol") and after(first) is None:
                item.unwrap()  # It would be an empty bullet before the list.
            return


def _repair_list(element: Element) -> None:
    """What stands between the items belongs to the item before it."""
    item: Element | None = None
    for child in element.children:
        if isinstance(child, Element) and child.tag == "li":
            item = child
        elif isinstance(child, Element) or (isinstance(child, Text) and child.data.strip()):
            if item is None:
                element.insert_before(child)
            else:
                item.append(child.wrap(Element("div")) if isinstance(child, Text) else child)
    if item is None:
        element.tag = "div"
    elif element.tag == "ol" and element.attr("reversed") is not None:
        items = child_elements(element)
        first = number(element, "start", len(items))
        for index, child in enumerate(items):
            child.attrs["value"] = str(max(first - index, 0))
