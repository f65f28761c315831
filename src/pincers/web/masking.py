"""Masks the secrets that a site repeats. Every page, document and error passes here on its way out."""

import bisect
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from pincers.errors import PincersError
from pincers.readers.document import Document
from pincers.settings.secrets import MASK, SHORTEST
from pincers.url import Url

_WARNING = f"The page repeats a secret of the operator's, shown as {MASK}."
_WORD = re.compile(r"[a-zA-Z0-9]+")
# In a page, anything shorter may well be ordinary words, unless it mixes letters and digits.
_UNLIKE_WORDS = re.compile(r".{16}|(?=.*\d)(?=.*[^\W\d_]).{8}")

_T = TypeVar("_T")


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets: list[str] = []
        self._spared = ""
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        known = {*self._secrets, *secrets}
        hidden = (each for each in known if len(each) >= SHORTEST and each.lower() not in self._spared)
        self._secrets = sorted(hidden, key=len, reverse=True)

    def spare(self, url: Url) -> None:
        """What the caller wrote in a host or a path is no secret, though a cookie may hold the same name."""
        self._spared = url.href.partition("?")[0].lower()
        self.add(())

    def text(self, text: str) -> str:
        masked: str = _masked(text, self._secrets)
        return masked

    def as_in_a_page(self, value: _T) -> _T:
        """For what a site wrote and no document holds, such as a sitemap."""
        masked: _T = _masked(value, self._unlike_words())
        return masked

    def document(self, document: Document) -> Document:
        """The whole, before it is cut: a secret could lie across two slices."""
        secrets = self._unlike_words()
        if not secrets:
            return document
        content, structure = document.content, document.structure
        for pattern in _patterns_for(content, secrets):
            structure = structure.moved(_after_masking(pattern, content))
            content = pattern.sub(MASK, content)
        masked: Document = _masked(replace(document, content="", structure=structure), secrets)
        masked.content = content
        return document if masked == document else replace(masked, warnings=[*masked.warnings, _WARNING])

    def error(self, error: PincersError) -> PincersError:
        fields = error.to_dict()
        for told in (fields, *fields.get("attempts", ())):
            told |= {name: self.text(told[name]) for name in ("error", "hint") if name in told}
        return PincersError.from_dict(fields)

    @contextmanager
    def failing_to(self, action: str) -> Iterator[None]:
        """Errors leave this block with the action in front and the secrets masked."""
        try:
            yield
        except PincersError as error:
            raise self.error(error.at(f"Failed to {action}")) from None

    def _unlike_words(self) -> list[str]:
        return list(filter(_UNLIKE_WORDS.match, self._secrets))


def _masked(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, Struct):
        return replace(value, **{name: _masked(item, secrets) for name, item in asdict(value).items()})
    if isinstance(value, dict):
        return {_masked(key, secrets): _masked(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, secrets) for item in value]
    if isinstance(value, str):
        for pattern in _patterns_for(value, secrets):
            value = pattern.sub(MASK, value)
    return value


def _after_masking(pattern: re.Pattern[str], text: str) -> Callable[[int], int]:
    """Where each offset of the text moves to."""
    spans = [found.span() for found in pattern.finditer(text)]
    shifts = [0, *itertools.accumulate(len(MASK) - (end - start) for start, end in spans)]
    return lambda offset: offset + shifts[bisect.bisect_left(spans, (offset, 0))]


def _patterns_for(text: str, secrets: list[str]) -> list[re.Pattern[str]]:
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
