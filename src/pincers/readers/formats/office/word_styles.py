"""What the styles of a .docx set."""

from pincers.readers.formats.office.package import attribute

_MOST_STYLES = 2000


class Styles:
    """A file defines hundreds of styles and uses a few, so each is looked up when it is needed."""

    def __init__(self, xml: str) -> None:
        self._xml = xml
        self._values: dict[tuple[str, str], str] = {}

    def value(self, name: str, element: str) -> str:
        """What a style, or one that it is based on, sets."""
        if name and (name, element) not in self._values and len(self._values) < _MOST_STYLES:
            self._values[name, element] = ""  # Ends a circle of styles.
            start = self._xml.find(f' w:styleId="{name}"')
            style = "" if start < 0 else self._xml[start : self._xml.find("</w:style>", start)]
            self._values[name, element] = value_of(style, element) or self.value(
                value_of(style, "basedOn"), element
            )
        return self._values.get((name, element), "")


def value_of(xml: str, element: str) -> str:
    start = xml.find(f"<w:{element} ")
    return "" if start < 0 else attribute(xml[start : xml.find(">", start)], "w:val")
