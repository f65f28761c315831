"""Keeps the operator's secrets out of whatever is shown."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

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

_WORD = re.compile(r"[a-zA-Z0-9]+")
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
    """A copy of structs or JSON-like data in which each secret is masked, however it was escaped."""
    hidden = sorted({secret for secret in secrets if len(secret) >= SHORTEST}, key=len, reverse=True)

    def masked(item: Any) -> Any:
        if isinstance(item, Struct):
            return replace(item, **{name: masked(inner) for name, inner in asdict(item).items()})
        if isinstance(item, dict):
            return {masked(key): masked(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return [masked(inner) for inner in item]
        if isinstance(item, str):
            for pattern in patterns_for(item, hidden):
                item = pattern.sub(MASK, item)
        return item

    return masked(value) if hidden else value


def patterns_for(text: str, secrets: list[str]) -> list[re.Pattern[str]]:
    """Those that may match. A plain search rules out nearly every text, many times faster."""
    lowered = text.lower()
    return [
        _spellings(secret)
        for secret in secrets
        if all(word.lower() in lowered for word in _WORD.findall(secret))
    ]


@functools.lru_cache(maxsize=64)
def _spellings(secret: str) -> re.Pattern[str]:
    """The secret as Markdown, JSON, HTML or an address would escape it.

    Only the whole counts. If a start were masked too, a page of guesses would spell the secret out.
    """
    return re.compile("".join(f"(?:{_forms(character)})" for character in secret), re.IGNORECASE)


def _forms(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    quoted = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    plain = r"[\s+]" if character == " " else rf"\\{{0,3}}{re.escape(character)}"
    return rf"{quoted}|&#?\w{{1,8}};|\\{{1,2}}u{ord(character):04x}|{plain}"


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
