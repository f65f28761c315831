"""The cookies of one call: those of the cookies.txt, and those that its redirects set."""

import functools
from collections.abc import Iterable
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from pathlib import Path
from typing import NamedTuple
from urllib.request import Request

from pincers.settings.sources import invalid
from pincers.url import Url

_HINT = "Export the cookies in the Netscape cookies.txt format: seven fields a line, with tabs between them."


class Jar:
    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        host_only = DefaultCookiePolicy.DomainStrictNonDomain
        self._jar = CookieJar(DefaultCookiePolicy(strict_domain=True, strict_ns_domain=host_only))
        for cookie in cookies:
            self._jar.set_cookie(cookie)

    def receive(self, url: Url, set_cookie_headers: list[str]) -> None:
        self._jar.extract_cookies(_SetCookies(set_cookie_headers), Request(url.href))  # type: ignore[arg-type]

    def cookies_for(self, url: Url) -> dict[str, str]:
        request = Request(url.href)
        self._jar.add_cookie_header(request)
        pairs = (pair.partition("=") for pair in request.get_header("Cookie", "").split("; ") if pair)
        # The most specific path comes first, and wins.
        return {name: value for name, _, value in reversed(list(pairs))}


class _SetCookies(NamedTuple):
    """As much of a response as the standard library's jar asks for."""

    headers: list[str]

    def info(self) -> "_SetCookies":
        return self

    def get_all(self, name: str, default: list[str]) -> list[str]:
        return self.headers if name == "Set-Cookie" else default


def saved_cookies(path: Path) -> Jar:
    try:
        return _load(path, path.stat().st_mtime_ns)
    except OSError as error:
        raise invalid(
            f"cannot read cookie_file: {error.strerror}", "Check the path of cookie_file."
        ) from None
    except UnicodeDecodeError:
        raise invalid("cookie_file is not UTF-8", "Save the file as UTF-8.") from None


@functools.lru_cache(maxsize=4)
def _load(path: Path, modified: int) -> Jar:
    # MozillaCookieJar insists on a header line and drops session cookies, which are the ones that log in.
    cookies: list[Cookie] = []
    for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), start=1):
        entry = line.strip().removeprefix("#HttpOnly_")
        if entry and not entry.startswith("#"):
            try:
                cookies.append(_cookie(entry))
            except (ValueError, OverflowError):
                raise invalid(f"line {number} of cookie_file is not a cookie", _HINT) from None
    return Jar(cookies)


def _cookie(entry: str) -> Cookie:
    # Copying through a terminal turns the tabs into spaces.
    domain, subdomains, path, secure, expires, name, *value = entry.split("\t" if "\t" in entry else None, 6)
    if {subdomains.upper(), secure.upper()} - {"TRUE", "FALSE"}:
        raise ValueError
    shared = subdomains.upper() == "TRUE" or domain.startswith(".")
    host = domain.lower().lstrip(".")
    if "." not in host:
        host += ".local"  # The standard library's name for a host with no dot.
    return Cookie(
        version=0,
        name=name,
        value="".join(value),
        port=None,
        port_specified=False,
        domain=f".{host}" if shared else host,
        domain_specified=shared,
        domain_initial_dot=shared,
        path=path,
        path_specified=True,
        secure=secure.upper() == "TRUE",
        expires=max(int(float(expires or 0)), 0) or None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )
