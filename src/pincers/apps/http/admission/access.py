"""Who may call: the checks of Host, Origin and the bearer token."""

import functools
import hmac
import re
from collections.abc import Mapping

from pincers.apps.http.options import Options
from pincers.errors import PincersError
from pincers.net.policy.addresses import literal

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::[0-9]{1,5})?")


def is_loopback(host: str) -> bool:
    address = literal(host)
    return address.is_loopback if address else host == "localhost"


class Access:
    def __init__(self, options: Options, token: str) -> None:
        self._options = options
        self._token = token.encode()
        self._accepts_host = functools.lru_cache(64)(self._is_our_host)

    def check_source(self, headers: Mapping[str, str]) -> None:
        """Keeps out web pages, and with them a name that was pointed at this machine by its owner."""
        host = headers.get("host", "").lower()
        if not self._accepts_host(host):
            hint = "The operator can add that name with --host-name or --public-url."
            raise PincersError("auth", "This service does not answer to that Host", hint)
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", *self._options.origins):
            hint = "The operator can allow it with --origin."
            raise PincersError("auth", "Web pages of that Origin may not call this service", hint)

    def check_token(self, headers: Mapping[str, str]) -> None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = hmac.compare_digest(given.strip().encode("latin-1"), self._token)
        if self._token and not (scheme.lower() == "bearer" and matches):
            hint = "Send the service's token as `Authorization: Bearer TOKEN`."
            raise PincersError("auth", "The bearer token is missing or wrong", hint)

    def _is_our_host(self, authority: str) -> bool:
        if not (match := _AUTHORITY.fullmatch(authority)):
            return False
        name, names = match[1] or match[2], self._options.host_names
        if name in names or is_loopback(name):
            return True
        # Beyond loopback there is a token, and the names of containers and pods cannot be foreseen.
        return not is_loopback(self._options.host) and (not names or literal(name) is not None)
