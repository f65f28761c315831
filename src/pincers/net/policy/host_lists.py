"""Lists of hosts, as the settings write them: `host`, `host:port`, `*.domain` or CIDR. Pure."""

import re
from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NamedTuple

from pincers.errors import PincersError
from pincers.net.policy.addresses import Address, literal, unwrapped
from pincers.settings.sources import invalid
from pincers.url import normal_host

_HOST_AND_PORT = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::(\d{1,5}))?")
_SPELLING = re.compile(r"[a-z0-9_.:-]+")


class _Rule(NamedTuple):
    name: str = ""
    """A leading dot means any subdomain."""
    network: IPv4Network | IPv6Network | None = None
    port: int | None = None


class HostList:
    def __init__(self, patterns: Iterable[str], setting: str) -> None:
        self._rules = [_rule(pattern.strip(), setting) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._rules)

    def has_name(self, host: str, port: int) -> bool:
        return any(
            rule.port in (None, port)
            and (rule.name in (host, "*") or (rule.name.startswith(".") and host.endswith(rule.name)))
            for rule in self._rules
        )

    def has_address(self, address: Address, port: int) -> bool:
        return any(
            rule.network is not None
            and rule.port in (None, port)
            and (address in rule.network or unwrapped(address) in rule.network)
            for rule in self._rules
        )

    def has_host(self, host: str, port: int) -> bool:
        """Whether the host is listed as it is written, without asking DNS."""
        address = literal(host)
        return self.has_name(host, port) or (address is not None and self.has_address(address, port))

    @property
    def has_networks(self) -> bool:
        return any(rule.network is not None for rule in self._rules)


def _rule(pattern: str, setting: str) -> _Rule:
    if pattern == "*":
        return _Rule("*")
    match = _HOST_AND_PORT.fullmatch(pattern)
    host, port = (match[1] or match[2], int(match[3]) if match[3] else None) if match else (pattern, None)
    try:
        if "/" in host:
            return _Rule(network=ip_network(host, strict=False), port=port)
        name = normal_host(host.removeprefix("*."))
        if "@" in host or not _SPELLING.fullmatch(name):
            raise ValueError
    except (ValueError, PincersError):
        hint = "Write a host, host:port, *.domain or CIDR, with no scheme or path."
        raise invalid(f"{setting} has the entry {pattern!r}, which names no host", hint) from None
    if address := literal(name):
        return _Rule(network=ip_network(address), port=port)
    return _Rule("." + name if host.startswith("*.") else name, port=port)
