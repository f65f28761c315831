"""Any JSON in a notebook's places gives Markdown whose code blocks are closed, or is left as JSON."""

import json

from fuzz.runner import fuzz
from pincers.markdown.scan import scan
from pincers.printable import printable
from pincers.readers.formats.notebook import read_notebook

KEYS = ["text", "data", "ename", "traceback", "png", "text/plain", "text/html", "text/markdown", "image/png"]
PIECES = dict(enumerate(["\n```\n", "\n~~~", "<table><tr><td>", "\x1b[31m", "<a.b object>", "`"], 1))
LAST = {"cell_type": "markdown", "source": "# The end"}


def value(text):
    """A text, a list, a mapping or a number, as the first character says."""
    shape, rest = ord(text[:1] or " "), text[1:]
    return [rest, rest.split(","), {KEYS[shape % len(KEYS)]: rest}, shape, None][shape % 5]


def cell(text):
    source, *outputs = text.split("|")
    kinds = ["markdown", "code", "raw", "heading"]
    return {
        "cell_type": kinds[len(source) % 4],
        "source": source,
        "outputs": [
            {"output_type": ["stream", "error", ""][len(each) % 3], KEYS[len(each) % 5]: value(each)}
            for each in outputs
        ],
    }


def check(data):
    text = data.decode(errors="ignore").translate(PIECES)
    read_notebook(text)
    cells = [*map(cell, text.split("\0")), LAST]
    content = read_notebook(json.dumps({"nbformat": 4, "cells": cells})).content
    assert printable(content) == content
    assert scan(content).headings[-1].title == "The end"


if __name__ == "__main__":
    fuzz(check)
