"""Slices of any text join to the whole, and a query or a fragment quotes exactly and keeps to its limit."""

from fuzz.runner import fuzz
from pincers.markdown.scan import scan
from pincers.readers.document import Document
from pincers.web.views import fragments
from pincers.web.views.excerpt import from_fragment, from_outside, take
from pincers.web.views.query.answer import answer

# Bytes that would seldom be valid text stand for the pieces that slicing cares about.
BLOCKS = [
    "\n\n",
    "\n```\n",
    "\n## ",
    "\n| ",
    "word " * 9,
    "潮水。",
    "\n~~~~\n",
    "](https://a)",
    "\n| a |\n|---|\n",
]
NAMES = [":~:text=", "<a id=a>", "<!-- page 1 -->", "page=", "\n===\n"]
PIECES = dict(enumerate(BLOCKS, 1)) | dict(enumerate(NAMES, 14))


def read(content):
    return Document(content, "text/markdown", "markdown", structure=scan(content))


def check(data):
    size = 100 + 2 * (data[0] if data else 0)
    asked, _, texts = data[1:].decode(errors="ignore").translate(PIECES).partition("\0")
    content, _, beside = texts.partition("\0")
    document, page = read(content), read(beside + content)
    offset, joined = 0, ""
    while offset is not None:
        part = take(document, offset, size)
        assert len(part.content) <= size and (part.content or not content)
        assert all(each.offset == 0 or content[each.offset - 1] == "\n" for each in part.outline or ())
        offset, joined = part.next_offset, joined + part.content
    assert joined == content

    name = fragments.place_name(asked)
    for place in (fragments.locate(document, name), fragments.guess(document, name)):
        part = from_fragment(document, place, size)
        assert len(part.content) <= size and content.startswith(part.content, part.offset)
        assert part.offset == (place if place and len(content) > size else 0)

    parts = [answer(document, page, asked or "word", 0, size)]
    if (place := fragments.locate(page, name)) is not None:
        parts.append(from_outside(document, page, place, size))
    for part in parts:
        assert len(part.content) <= size
        for each in part.sections or ():
            source = page if each.full_page else document
            assert source.content[each.offset :][: each.length].rstrip() in part.content


if __name__ == "__main__":
    fuzz(check)
