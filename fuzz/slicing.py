"""Slices of any text join to the whole, and a query quotes exactly and keeps to its limit."""

import pincers.web.views.query  # noqa: F401 - loaded now so that it is instrumented
from fuzz.runner import fuzz
from pincers.markdown.scan import scan
from pincers.readers.document import Document
from pincers.web.arguments import ReadArguments
from pincers.web.views.excerpt import take

# Bytes that would seldom be valid text stand for the pieces that slicing cares about.
PIECES = dict(
    enumerate(["\n\n", "\n```\n", "\n## ", "\n| ", "word " * 9, "潮水。", "\n~~~~\n", "](https://a)"], 1)
)


def check(data):
    size = 100 + (data[0] if data else 0)
    query, _, content = data[1:].decode(errors="ignore").translate(PIECES).partition("\0")
    document = Document(content, "text/markdown", "markdown", structure=scan(content))
    offset, joined = 0, ""
    while offset is not None:
        part = take(document, ReadArguments(offset=offset), size)
        assert len(part.content) <= size and (part.content or not content)
        assert all(content[heading.offset] == "#" for heading in part.outline or ())
        offset, joined = part.next_offset, joined + part.content
    assert joined == content
    found = take(document, ReadArguments(query=query or "word"), size)
    assert len(found.content) <= size
    assert all(content[each.offset :][: each.length].rstrip() in found.content for each in found.sections)


if __name__ == "__main__":
    fuzz(check)
