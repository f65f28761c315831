"""Any bytes are read as robots.txt, and a group for Pincers holds whatever stands after it."""

import math

from fuzz.runner import fuzz
from pincers.url import parse_url
from pincers.web.crawl.addresses import page_address
from pincers.web.crawl.robots import Rules

# Bytes that would seldom be valid text stand for the pieces that the rules are made of.
PIECES = [
    *(b"\nUser-agent: ", b"\nDisallow: /", b"\nAllow: /", b"\nCrawl-delay: ", b"\nSitemap: "),
    *(b"pincers", b"*", b"$", b"1e999", b"%E8", b"\n"),
]
SECRET = "/" + "secret" * 20


def check(data):
    text, _, path = data.rpartition(b"\x0b")
    body = b"".join(PIECES[byte] if byte < len(PIECES) else bytes([byte]) for byte in text)
    rules = Rules(body)
    assert 0 <= rules.delay < math.inf
    assert rules.allows(parse_url("a.test/robots.txt"))
    if url := page_address(f"https://a.test/{path.decode(errors='ignore')}"):
        rules.allows(url)
    if b"allow" not in body.lower().replace(b"disallow", b""):
        ours = Rules(f"User-agent: Pincers\nDisallow: {SECRET}\n".encode() + body)
        assert not ours.allows(parse_url(f"a.test{SECRET}"))


if __name__ == "__main__":
    fuzz(check)
