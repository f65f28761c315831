"""A listing that shows a change by colour alone gets the signs of a diff."""

import re

from turbohtml import Element, Text

_REMOVED = (
    "del, .diff.remove, .diff.deleted, .diff-remove, .diff-removed, .diff-del, .diff-delete, .line-removed,"
    "[class*=diff-remove-line], [data-diff=remove], [data-diff='-'], .highlight-remove, .blob-code-deletion,"
    ":is(.line, .ec-line, .code-line, .token-line):is(.del, .remove, .removed, .deleted, .deletion)"
)
_ADDED = (
    "ins, .diff.add, .diff.inserted, .diff-add, .diff-added, .diff-ins, .diff-insert, .blob-code-addition,"
    "[class*=diff-add-line], [data-diff=add], [data-diff='+'], .highlight-add, .line-added,"
    ":is(.line, .ec-line, .code-line, .token-line):is(.ins, .add, .added, .inserted, .addition)"
)
_HINT = re.compile(r"<del|<ins|diff|remove|delet|insert|add\b|added|addition|[ \"](?:ins|del)[ \"]")
# Noncharacters, which no text holds, carry the colours through the reading of the block.
_OLD, _NEW, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_MARKS = str.maketrans("", "", _OLD + _NEW + _END)
_ONLY = {mark: re.compile(f"{mark}[^{_END}]*{_END}") for mark in (_OLD, _NEW)}


def mark_changes(block: Element) -> bool:
    """Put marks around the text that is shown as removed or added. Returns whether there is any."""
    if not _HINT.search(block.inner_html):
        return False
    changed = dict.fromkeys(block.select(_ADDED), _NEW) | dict.fromkeys(block.select(_REMOVED), _OLD)
    texts = {
        node: mark for element, mark in changed.items() for node in element.descendants if type(node) is Text
    }
    for text, mark in texts.items():
        text.data = "\n".join(line and mark + line + _END for line in text.data.translate(_MARKS).split("\n"))
    return bool(texts)


def with_signs(marked: str) -> str:
    """A line that changed in part is written twice: as it was, and as it is."""
    lines: list[tuple[str, str]] = []
    for line in marked.split("\n"):
        old, new = (_ONLY[mark].sub("", line).translate(_MARKS) for mark in (_NEW, _OLD))
        if old == new:
            lines.append((" ", old))
        else:
            versions = (("-", old, _OLD), ("+", new, _NEW))
            lines += [(sign, text) for sign, text, mark in versions if mark in line or text.strip()]
    if all(text.startswith(sign) for sign, text in lines if sign != " "):
        return "\n".join(text for _, text in lines)
    return "\n".join((sign + text).rstrip() for sign, text in lines)
