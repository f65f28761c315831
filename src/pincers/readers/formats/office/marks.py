"""Marks that are put into a file before its conversion, for what the converter would lose or misread.

They are noncharacters: no document holds them, and they pass through the conversion unescaped.
"""

import re

from pincers.markdown import write

RAISED = "\ufdd0", "\ufdd1"
LOWERED = "\ufdd2", "\ufdd3"
ASIDE = "\ufdd4", "\ufdd5"
SLIDE = "\ufdd6"
_LINKED = "\ufdd7", "\ufdd8"

HIDDEN_TEXT = "Text that the document marks as hidden was left out."
HIDDEN_TEXT_KEPT = "The text may include passages that the document marks as hidden."

Pair = tuple[str, str]

_MARKDOWN = dict(
    zip((*RAISED, *LOWERED, *ASIDE), ("<sup>", "</sup>", "<sub>", "</sub>", " [", "]"), strict=True)
)
_SLIDE = re.compile(rf"^(?:#+ )?{SLIDE}(\d+)$", re.MULTILINE)
_LINK = re.compile(r"\ufdd7((?:[0-9a-f]{2})++) ([^\ufdd7\ufdd8]*+)\ufdd8")
# Nothing between two marks, or a reference to a footnote, which is set apart already.
_NEEDLESS = re.compile(r"[\ufdd0\ufdd2](\s*|\[\^\w+\])[\ufdd1\ufdd3]")


def enclosed(text: str, pair: Pair | None) -> str:
    return pair[0] + text + pair[1] if pair else text


def comment(author: str, text: str) -> str:
    return enclosed(f"Comment{f' by {author}' * bool(author)}: {text}", ASIDE)


def link(label: str, address: str) -> str:
    """The address travels in hex, which the converter has no reason to escape."""
    return enclosed(f"{address.encode(errors='replace').hex()} {label}", _LINKED)


def _written_link(found: re.Match[str]) -> str:
    address = bytes.fromhex(found[1]).decode(errors="replace")
    return write.link(found[2], address.replace("|", "%7C"))  # A bar would end the cell.


def resolve(markdown: str) -> str:
    if markdown.isascii():
        return markdown
    markdown = markdown.replace(RAISED[1] + RAISED[0], "").replace(LOWERED[1] + LOWERED[0], "")
    markdown = _SLIDE.sub(r"<!-- slide \1 -->", _NEEDLESS.sub(r"\1", markdown))
    markdown = markdown.replace(ASIDE[1] + "(", ASIDE[1] + " (")
    markdown = re.sub(rf"{ASIDE[0]}(?<![^\s]{ASIDE[0]})", "[", markdown)
    if _LINKED[0] in markdown:
        markdown = _LINK.sub(_written_link, markdown)
    for mark, text in _MARKDOWN.items():
        markdown = markdown.replace(mark, text)
    return markdown
