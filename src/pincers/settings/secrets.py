"""Keeps the operator's secrets out of whatever is shown."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

MASK = "[redacted]"
HARMLESS_HEADERS = frozenset(
    {
        "user-agent",
        "accept",
        "accept-language",
        "accept-encoding",
        "content-type",
        "origin",
        "referer",
        "x-requested-with",
    }
)
"""Any other header may say who is asking."""

_SECRET_NAME = re.compile(r"key|token|secret|password", re.IGNORECASE)
# A password is often pasted into a URL unescaped, so a login runs to the last @.
_IN_URL = re.compile(
    r"^(?:\w+://|(?=[^/]*:))(.+)@|[?&][\w-]*(?:key|token|secret|password)=([^&]+)", re.IGNORECASE
)
# Masking anything shorter would hit ordinary words.
SHORTEST = 6


def find_secrets(value: Any, named_secret: bool = False) -> Iterator[str]:
    """The texts in nested settings that stand under a telling name, or as the password of a URL."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from find_secrets(item, _is_secret(name, item, named_secret))
    elif isinstance(value, str) and value:
        if named_secret:
            yield from (value, value.rpartition(" ")[2])  # "Bearer abc" is often echoed as "abc".
        else:
            yield from (found[2] or found[1].split(":", 1)[-1] for found in _IN_URL.finditer(value))


def redact(value: Any, secrets: Iterable[str]) -> Any:
    """A copy of JSON-like data in which each secret is masked."""
    hidden = sorted({secret for secret in secrets if len(secret) >= SHORTEST}, key=len, reverse=True)

    def masked(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: masked(inner) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return [masked(inner) for inner in item]
        if isinstance(item, str):
            for secret in hidden:
                item = item.replace(secret, MASK)
        return item

    return masked(value) if hidden else value


def conceal(value: Any, named_secret: bool = False) -> Any:
    """Settings as they may be shown: every secret masked where it stands, however short."""
    if isinstance(value, Mapping):
        return {name: conceal(item, _is_secret(name, item, named_secret)) for name, item in value.items()}
    if isinstance(value, str) and value:
        if named_secret:
            return MASK
        return _IN_URL.sub(lambda found: found[0].replace(found[1] or found[2], MASK), value)
    return value


def _is_secret(name: str, value: Any, in_secret_table: bool) -> bool:
    if in_secret_table:
        return name.lower() not in HARMLESS_HEADERS
    if isinstance(value, Mapping):
        return name in ("cookies", "headers")
    return bool(_SECRET_NAME.search(name))
