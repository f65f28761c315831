"""The headings that a cut result comes with."""

from pincers.markdown.structure import Heading

MAX_OUTLINE = 60


def outline(headings: list[Heading], offset: int) -> list[Heading]:
    """A bounded outline: the deepest levels go first, and then the headings far from `offset`."""
    for level in range(6, 1, -1):
        shallower = [heading for heading in headings if heading.level < level]
        if len(headings) <= MAX_OUTLINE or len(shallower) < 3:
            break
        headings = shallower
    passed = sum(heading.offset < offset for heading in headings)
    first = max(0, min(passed, len(headings) - MAX_OUTLINE))
    return headings[first:][:MAX_OUTLINE]
