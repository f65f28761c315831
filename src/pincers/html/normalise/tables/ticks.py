"""In a comparison table an icon can be the whole value, so it becomes a character before pruning."""

import re

from turbohtml import Element

_YES = re.compile(r"(?<![a-z])(?:check(?:mark|ed)?|tick|yes|true|included)(?![a-z])")
_NO = re.compile(r"(?<![a-z])(?:x-?mark|times|cross|close|not included|(?:icon|lucide|bi)-x)(?![a-z])|^no$")


def spell_out(body: Element) -> None:
    for cell in body.find_all("td"):
        if not 0 < len(cell) < 4 or next(cell.stripped_strings, None):
            continue
        for icon in cell.find_all(["svg", "use", "i", "span"], limit=4):
            names = [
                (icon.attr(name) or "").lower()
                for name in ("aria-label", "title", "class", "data-icon", "href")
            ]
            mark = "✗" if any(map(_NO.search, names)) else "✓" if any(map(_YES.search, names)) else ""
            if mark:
                cell.text = mark
                break
