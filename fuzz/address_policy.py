"""No text, as a URL, a redirect or a host rule, crashes the policy or slips a private literal past it."""

import socket
from ipaddress import IPv4Address

from fuzz.runner import fuzz
from pincers import PincersError, Settings
from pincers.net.policy.addresses import literal, unwrapped
from pincers.net.policy.host_lists import HostList
from pincers.net.policy.rules import Policy
from pincers.url import parse_url

POLICY = Policy(Settings(allow_hosts=[], deny_hosts=["denied.example"], only_hosts=[]))
BASE = parse_url("https://example.com/a/b")
STARTS = ("", "http://", "http://[", "http://[::ffff:", "http://0x", "//127.")


def check(data):
    text = STARTS[data[0] % len(STARTS)] + data[1:].decode(errors="surrogateescape") if data else ""
    for read in (parse_url, BASE.join):
        try:
            url = read(text)
            POLICY.check_host(url.host, url.port)
        except PincersError:
            continue
        assert url.href.isascii() and url.href.isprintable() and " " not in url.href
        assert parse_url(url.href).origin == url.origin
        assert url.host != "denied.example"
        if address := literal(url.host) or _as_the_system_reads_it(url.host):
            address = unwrapped(address)
            assert not (address.is_loopback or address.is_link_local or address.is_multicast)
            assert address.is_global or address.version == 6
    try:
        HostList([text], "deny_hosts").has_host("example.com", 443)
    except PincersError as error:
        assert error.code == "invalid_settings"


def _as_the_system_reads_it(host):
    try:
        return IPv4Address(socket.inet_aton(host))
    except OSError:
        return None


if __name__ == "__main__":
    fuzz(check)
