"""Reads the cookies.txt that browser extensions and curl write."""

import functools
import math
from pathlib import Path

from pincers.net.cookies import Cookie, Jar
from pincers.settings.sources import invalid

_HINT = "Export the cookies in the Netscape cookies.txt format: seven fields a line, with tabs between them."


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
    end = int(float(expires or 0))
    return Cookie(
        name,
        "".join(value),
        domain.lower().strip(".[]"),
        host_only=not shared,
        path=path,
        secure=secure.upper() == "TRUE",
        expires=end if end > 0 else math.inf,  # Session cookies are the ones that log in.
    )
