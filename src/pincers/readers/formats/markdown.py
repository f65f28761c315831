"""A site's own Markdown."""

import re

from pincers.markdown.plain import first_heading
from pincers.markdown.scan import FRONT_MATTER
from pincers.readers.document import Document

_FIELD = re.compile(
    r"^(title|author|description|date)[ \t]*[:=][ \t]*(?:[>|][+-]?\n[ \t]+)?(\S.*)", re.MULTILINE
)


def read_markdown(text: str) -> Document:
    front = FRONT_MATTER.match(text)
    fields = {key: value.strip().strip("\"'") for key, value in _FIELD.findall(front[2])} if front else {}
    title = fields.pop("title", "") or first_heading(text[front.end() :] if front else text)
    metadata = {"published" if key == "date" else key: value for key, value in fields.items()}
    return Document(text, "text/markdown", "markdown", title, metadata)
