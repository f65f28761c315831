"""Says why an IP address is not on the public internet. Pure."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal

Address = IPv4Address | IPv6Address
Reason = Literal[
    "cloud metadata",
    "loopback",
    "private",
    "link-local",
    "carrier-grade NAT",
    "multicast",
    "fake-IP",
    "reserved",
]

# The first match wins. Spelled out, because `ipaddress.is_global` differs between Python releases.
_RANGES: dict[Reason, str] = {
    "cloud metadata": "169.254.169.254 169.254.170.2 100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::/32",
    # Clash and sing-box answer from these, and route the connection by the name that they remember.
    "fake-IP": "198.18.0.0/15 2001:2::/48 fdfe:dcba:9876::/64 fc00::/18",
    "loopback": "127.0.0.0/8 0.0.0.0/8 ::1 ::",
    "private": "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7 fec0::/10 64:ff9b:1::/48",
    "link-local": "169.254.0.0/16 fe80::/10",
    "carrier-grade NAT": "100.64.0.0/10",
    "multicast": "224.0.0.0/4 ff00::/8",
    "reserved": "192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4"
    " 2001::/23 2001:db8::/32 3fff::/20 ::/3 4000::/2 8000::/1",
}
_NETWORKS = [(ip_network(cidr), reason) for reason, cidrs in _RANGES.items() for cidr in cidrs.split()]
# Mapped, translated, NAT64 and the obsolete compatible form all end in an IPv4 address.
_IPV4_CARRIERS = [ip_network(cidr) for cidr in ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96", "::/96")]


def literal(host: str) -> Address | None:
    """The address that a normalised host spells, or None for a name."""
    try:
        return ip_address(host.partition("%")[0])
    except ValueError:
        return None


def unwrapped(address: Address) -> Address:
    """The IPv4 address inside an IPv6 one, which is where its packets end up."""
    if isinstance(address, IPv4Address) or int(address) <= 1:
        return address
    if any(address in carrier for carrier in _IPV4_CARRIERS):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.sixtofour or address


def classify(address: Address) -> Reason | None:
    """None for a public address."""
    address = unwrapped(address)
    return next((reason for network, reason in _NETWORKS if address in network), None)
