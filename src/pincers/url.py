"""Web addresses, parsed as a browser parses them, so that every spelling of a host comes out as one."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

import ada_url

from pincers.errors import PincersError

MAX_URL_LENGTH = 32_768
_DEFAULT_PORTS = {"http": 80, "https": 443}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
# Hosts that seldom have a certificate: an IP literal, localhost, or anything on a port of its own.
_PLAIN_HOST = re.compile(
    r"(?:localhost|[\d.]+|\[[^\]]*\]|[^/?#]*:(?!443\b|8443\b)\d+)(?:[/?#]|$)", re.IGNORECASE
)


class Url(NamedTuple):
    scheme: str
    host: str
    """Lower-case ASCII, without brackets or a trailing dot."""
    port: int
    authority: str
    """The value of the Host header."""
    target: str
    """The path and the query."""
    fragment: str = ""
    login: tuple[str, str] | None = None

    @property
    def origin(self) -> tuple[str, str, int]:
        return self.scheme, self.host, self.port

    @property
    def href(self) -> str:
        """What names the resource: no login and no fragment."""
        return f"{self.scheme}://{self.authority}{self.target}"

    def __str__(self) -> str:
        return self.href + self.fragment

    def __repr__(self) -> str:
        return f"Url({self})"  # Keeps the login out of tracebacks.

    def join(self, reference: str) -> "Url":
        joined = _parse(reference.strip(), self.href)
        return joined if joined.fragment else joined._replace(fragment=self.fragment)


def parse_url(text: str) -> Url:
    """Read an address as people and models write it: the scheme may be missing."""
    text = text.strip().removeprefix("<").removesuffix(">").strip()
    if text.startswith(("/", ".", "~")) and not text.startswith("//"):
        raise _invalid("it is a file path", "Give an http or https URL. `pincers convert` reads local files.")
    if not _SCHEME.match(text):
        text = text.removeprefix("//")
        text = f"{'http' if _PLAIN_HOST.match(text) else 'https'}://{text}"
    return _parse(text, None)


def resolve(base: str, reference: str) -> str:
    """Where a link of any scheme leads, or "" when it is malformed. With no base it stays as it is.

    Letters of any script stay as they were written, since percent signs would cost tokens.
    """
    if not base:
        return reference
    try:
        address = ada_url.join_url(base, reference).removesuffix("#")
    except ValueError:
        return ""
    for letters in (
        () if reference.isascii() else sorted(_NOT_ASCII.findall(reference), key=len, reverse=True)
    ):
        address = address.replace(quote(letters), letters)
    return address


def normal_host(host: str) -> str:
    """A host in the one spelling that `Url.host` has."""
    return _parse(f"http://[{host}]/" if ":" in host else f"http://{host}/", None).host


# One call asks about its address several times.
@lru_cache(maxsize=64)
def _parse(text: str, base: str | None) -> Url:
    if len(text) > MAX_URL_LENGTH:
        raise _invalid(f"it is longer than {MAX_URL_LENGTH} characters")
    try:
        parts = ada_url.URL(text, base)
    except ValueError:
        raise _invalid("its host or port is malformed") from None
    scheme = parts.protocol.removesuffix(":")
    if scheme not in _DEFAULT_PORTS:
        raise _invalid(f"its scheme is {scheme[:20]}, not http or https")
    host = parts.hostname.strip("[]").removesuffix(".")
    if len(host) > 253 or not all(0 < len(label) < 64 for label in host.split(".")):
        raise _invalid("its host is malformed")
    login = (unquote(parts.username), unquote(parts.password)) if parts.username or parts.password else None
    port = int(parts.port) if parts.port else _DEFAULT_PORTS[scheme]
    return Url(scheme, host, port, parts.host, parts.pathname + parts.search, parts.hash, login)


def _invalid(
    cause: str, hint: str = "Give a full address, such as https://example.com/page."
) -> PincersError:
    # The text itself is not quoted: it may hold a password.
    return PincersError("invalid_argument", f"the URL is not valid: {cause}", hint)
