"""For how long a response says that it may be reused (RFC 9111). Pure."""

import re
from collections.abc import Mapping

_DIRECTIVE = re.compile(r'([\w-]+)(?:\s*=\s*("[^"]*"|[^\s,;]*))?')


def may_be_stored(headers: Mapping[str, str]) -> bool:
    return all(name != "no-store" for name, _ in _directives(headers))


def lifetime(headers: Mapping[str, str]) -> float | None:
    """The seconds for which it stays fresh from now on. None when it does not say."""
    directives = _directives(headers)
    # With a value, no-cache speaks only of the headers that it names.
    if ("no-cache", "") in directives or not may_be_stored(headers) or headers.get("vary") == "*":
        return 0
    if ages := [_seconds(value) for name, value in directives if name == "max-age"]:
        return max(0, min(ages) - _seconds(headers.get("age", "")))
    if "no-cache" in headers.get("pragma", "").lower():
        return 0
    return _until_expiry(headers) if "expires" in headers else None


def shortest(*lifetimes: float | None) -> float | None:
    return min((each for each in lifetimes if each is not None), default=None)


def _directives(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return _DIRECTIVE.findall(headers.get("cache-control", "")[:2000].lower())


def _seconds(value: str) -> int:
    digits = value.strip('" ')
    return int(digits[:10]) if digits.isdecimal() else 0


def _until_expiry(headers: Mapping[str, str]) -> float:
    import time
    from email.utils import parsedate_to_datetime

    try:
        sent = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
        return max(0, parsedate_to_datetime(headers["expires"]).timestamp() - sent)
    except (ValueError, OverflowError):
        return 0  # "0" and "-1" are the usual ways to say that it has expired.
