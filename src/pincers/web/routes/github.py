"""A GitHub `blob` page stands for the file that it shows."""

import re

from pincers.url import Url, parse_url

_BLOB = re.compile(r"(/[^/?]+/[^/?]+)/blob(/[^/?]+/[^?]+)")


def raw_file_address(url: Url) -> Url:
    """Any other address comes back unchanged."""
    if url.host in ("github.com", "www.github.com") and (blob := _BLOB.match(url.target)):
        return parse_url(f"{url.scheme}://raw.githubusercontent.com{blob[1]}{blob[2]}")
    return url
