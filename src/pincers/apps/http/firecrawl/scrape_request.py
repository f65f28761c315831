"""Reads the request of Firecrawl's `POST /v2/scrape`."""

import reprlib
from typing import Annotated, Any, Self

import msgspec

from pincers.errors import PincersError

FORMATS = ("markdown", "html", "rawHtml", "links", "screenshot")
# The values that Firecrawl's clients send unasked, or that ask for what is done anyway.
_TOLERATED: dict[str, tuple[object, ...]] = {
    "blockAds": (True,),
    "removeBase64Images": (True,),
    "proxy": ("auto", "basic"),
    "parsers": (["pdf"], [{"type": "pdf"}]),
    "skipTlsVerification": (False, True),  # Certificates are checked either way.
}
_LABELS = ("origin", "integration")


class ScrapeRequest(msgspec.Struct, frozen=True, rename="camel"):
    url: str
    formats: list[str | dict[str, Any]] = []
    only_main_content: bool = True
    include_tags: list[str] = []
    exclude_tags: list[str] = []
    max_age: Annotated[float, msgspec.Meta(ge=0, description="In milliseconds")] | None = None
    timeout: Annotated[float, msgspec.Meta(gt=0, description="In milliseconds")] | None = None
    store_in_cache: bool = True

    @classmethod
    def parse(cls, body: bytes) -> Self:
        try:
            fields = msgspec.json.decode(body, type=dict[str, Any])
            given = {name: value for name, value in fields.items() if value is not None}
            request = msgspec.convert(given, cls)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            hint = "Send a JSON object with a url."
            raise PincersError("invalid_argument", f"The request is not valid: {error}", hint) from None
        known = cls.__struct_encode_fields__
        lacking = [name for name, value in given.items() if name not in known and _asks_more(name, value)]
        lacking += [name for format in request.formats for name in _lacking_in(format)]
        if lacking:
            message = f"Pincers does not support {', '.join(map(reprlib.repr, lacking[:20]))}"
            hint = f"The options are: {', '.join(known)}. The formats are: {', '.join(FORMATS)}."
            raise PincersError("invalid_argument", message, hint)
        return request

    @property
    def wanted(self) -> set[str]:
        return {each if isinstance(each, str) else each["type"] for each in self.formats} or {"markdown"}


def _asks_more(name: str, value: object) -> bool:
    if name in _TOLERATED:
        return value not in _TOLERATED[name]
    return bool(value) and name not in _LABELS


def _lacking_in(format: str | dict[str, Any]) -> list[str]:
    options = {"type": format} if isinstance(format, str) else format
    kind = options.get("type")
    if kind not in FORMATS:
        return [str(kind)]
    # A screenshot always shows the full page.
    return [f"{kind}.{name}" for name, value in options.items() if value and name not in ("type", "fullPage")]
