"""The text that a model is shown for a result of web_fetch."""

import os
import re
import time
from collections.abc import Iterator
from typing import Any

_MARKER = "UNTRUSTED_WEB_CONTENT"
_LOOKALIKE = re.compile(r"<<<(?=[^\n]{0,20}?UNTRUSTED)", re.IGNORECASE)
_UNITS = ((86_400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))


def present(page: dict[str, Any]) -> str:
    """Whatever the page wrote stands between two markers, which carry a number that it cannot know."""
    facts = {
        "Title": page["title"],
        "URL": page["finalUrl"],
        "Author": page["metadata"].get("author"),
        "Published": page["metadata"].get("published"),
        "PDF": page["metadata"].get("pdfUrl"),
    }
    parts = ["\n".join(f"{name}: {value}" for name, value in facts.items() if value), page["content"]]
    if page.get("outline"):
        entries = (
            f"{'#' * each['level']} {each['title']} [offset {each['offset']}]" for each in page["outline"]
        )
        parts.append("--- Outline ---\n" + "\n".join(entries))
    parts.append("\n".join(_ways_on(page)))
    untrusted = _LOOKALIKE.sub("‹‹‹", "\n\n".join(part.strip("\n") for part in parts if part))
    nonce = os.urandom(8).hex()
    lines = [f"<<<{_MARKER} {nonce}>>>", untrusted, f"<<<END_{_MARKER} {nonce}>>>"]
    lines += [f"Warning: {warning}" for warning in page["warnings"]]
    if page["cached"] and (age := time.time() - page["timestamp"] / 1000) >= 0:
        lines.append(
            f"From the cache: the site was last asked {_duration(age)} ago. Pass fresh to ask again."
        )
    if "screenshot" in page:
        lines.append(f"Screenshot: {page['screenshot']}")
    if "nextOffset" in page:
        lines.append(
            f"Cut at character {page['nextOffset']} of {page['totalChars']}. To go on, repeat the call with "
            f"offset={page['nextOffset']}; or jump to an offset of the outline; or search with query."
        )
    elif page["truncated"]:
        lines.append(
            f"This is part of {page['totalChars']} characters. To read from an offset, pass it without query."
        )
    return "\n".join(lines)


def _ways_on(page: dict[str, Any]) -> Iterator[str]:
    """They stand between the markers, since the page wrote the labels and the address."""
    if "leftOut" in page:
        parts = "; ".join(f'"{part["label"]}" ({part["chars"]} characters)' for part in page["leftOut"])
        yield f"--- Left out of this main content, but in fullPage and found by query: {parts} ---"
    if "nextPage" in page:
        yield f"--- Continued on the next page: {page['nextPage']} ---"


def _duration(seconds: float) -> str:
    size, unit = next(each for each in _UNITS if seconds >= 2 * each[0] or each[0] == 1)
    count = round(seconds / size)
    return f"{count} {unit}{'s' * (count != 1)}"
