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
_RANGES: dict[str, Reason] = {
    "169.254.169.254": "cloud metadata",  # AWS, Google, Azure and most others
    "169.254.170.2": "cloud metadata",  # AWS ECS task credentials
    "100.100.100.200": "cloud metadata",  # Alibaba Cloud
    "168.63.129.16": "cloud metadata",  # Azure's WireServer, in public address space
    "192.0.0.192": "cloud metadata",  # Oracle Cloud Classic
    "fd00:ec2::/32": "cloud metadata",  # AWS over IPv6
    # Clash and sing-box answer from these, and route the connection by the name that they remember.
    "198.18.0.0/15": "fake-IP",  # benchmarking (RFC 2544), the default of both
    "2001:2::/48": "fake-IP",  # benchmarking (RFC 5180)
    "fdfe:dcba:9876::/64": "fake-IP",  # Clash over IPv6
    "fc00::/18": "fake-IP",  # sing-box over IPv6
    "127.0.0.0/8": "loopback",  # RFC 1122
    "0.0.0.0/8": "loopback",  # "this network": 0.0.0.0 reaches the machine itself
    "::1": "loopback",  # RFC 4291
    "::": "loopback",  # the unspecified address, which does the same as 0.0.0.0
    "10.0.0.0/8": "private",  # RFC 1918
    "172.16.0.0/12": "private",  # RFC 1918
    "192.168.0.0/16": "private",  # RFC 1918
    "fc00::/7": "private",  # unique local addresses (RFC 4193)
    "fec0::/10": "private",  # site-local addresses, withdrawn by RFC 3879
    "64:ff9b:1::/48": "private",  # NAT64 for local use (RFC 8215)
    "169.254.0.0/16": "link-local",  # RFC 3927
    "fe80::/10": "link-local",  # RFC 4291
    "100.64.0.0/10": "carrier-grade NAT",  # RFC 6598; Tailscale uses it too
    "224.0.0.0/4": "multicast",  # RFC 5771
    "ff00::/8": "multicast",  # RFC 4291
    "192.0.0.0/24": "reserved",  # IETF protocol assignments (RFC 6890)
    "192.0.2.0/24": "reserved",  # documentation (RFC 5737)
    "192.88.99.0/24": "reserved",  # 6to4 relays, withdrawn by RFC 7526
    "198.51.100.0/24": "reserved",  # documentation (RFC 5737)
    "203.0.113.0/24": "reserved",  # documentation (RFC 5737)
    "240.0.0.0/4": "reserved",  # future use, and the broadcast address
    "2001::/23": "reserved",  # IETF protocol assignments, Teredo among them (RFC 2928)
    "2001:db8::/32": "reserved",  # documentation (RFC 3849)
    "3fff::/20": "reserved",  # documentation (RFC 9637)
    "::/3": "reserved",  # below the global unicast range, 2000::/3
    "4000::/2": "reserved",  # above it
    "8000::/1": "reserved",  # above it
}
_NETWORKS = [(ip_network(cidr), reason) for cidr, reason in _RANGES.items()]
# These end in an IPv4 address.
_IPV4_CARRIERS = [
    ip_network("::ffff:0:0/96"),  # mapped
    ip_network("::ffff:0:0:0/96"),  # translated
    ip_network("64:ff9b::/96"),  # NAT64
    ip_network("::/96"),  # the obsolete compatible form
]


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
