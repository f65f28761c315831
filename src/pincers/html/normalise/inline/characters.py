"""Removes invisible characters before anything is escaped, so that none can hide markup from the escaper."""

import re

from turbohtml import Element, Text

from pincers.html.normalise.dom import Context, enclosing
from pincers.printable import printable

# Typographic spaces, which pages use to indent, and the private glyphs of icon fonts.
_SPACES = re.compile(r"[\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ue000-\uf8ff]")


def clean(root: Element, _: Context) -> None:
    whole = root.text
    hides = printable(whole) != whole
    if not hides and (whole.isascii() or not ("\xa0" in whole or _SPACES.search(whole))):
        return
    for node in root.descendants:
        if type(node) is not Text:
            continue
        text = node.data
        if hides and (cleaned := printable(text)) != text:
            node.data = text = cleaned
        if not text.isascii() and _SPACES.search(text) and not enclosing(node, "pre"):
            node.data = _SPACES.sub(" ", text)
