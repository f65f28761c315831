"""A compressed or ranged body is read whole, or not at all."""

import asyncio
import gzip
import random
import sys
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincers.net.wire.decoding import inflated
from tests.support.calls import failure, fetch
from tests.support.hostile import HEAD, PAGE, sends
from tests.support.server import Reply, in_turn

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CODINGS = {"gzip": gzip.compress, "br": brotli.compress, "zstd": zstd.compress, "deflate": zlib.compress}
ONCE = {"retries": 1}
GZIP = gzip.compress(PAGE)
HALF = len(PAGE) // 2


def inflate(coding, packed, step=2**18):
    async def chunks():
        for start in range(0, len(packed), step):
            yield packed[start : start + step]

    async def collect():
        return [piece async for piece in inflated(coding, chunks())]

    pieces = asyncio.run(collect())
    assert all(len(piece) <= 2**20 for piece in pieces)
    return b"".join(pieces)


def coded(server, coding, packed):
    return server.add("/", Reply(packed, headers={"Content-Encoding": coding}))


@pytest.mark.parametrize("coding", CODINGS)
def test_compressed_bodies_read_whole_or_not_at_all(server, coding):
    packed, headers = CODINGS[coding](PAGE), {"Content-Encoding": coding}
    assert "note 19.2" in fetch(server.add("/whole", Reply(packed, headers=headers))).content
    error = failure(server.add("/cut", Reply(packed[:-20], headers=headers)), settings=ONCE)
    assert "cut short" in error.error
    error = failure(server.add("/lie", Reply(PAGE, headers=headers)), settings=ONCE)
    assert error.code in ("unreadable", "connect")


def test_nested_compression(server):
    twice = Reply(brotli.compress(gzip.compress(PAGE)), headers={"Content-Encoding": "gzip, br"})
    assert fetch(server.add("/twice", twice)).title == "Shore crabs"
    deep = Reply(b"x", headers={"Content-Encoding": "gzip, " * 9 + "gzip"})
    assert failure(server.add("/deep", deep)).code == "unreadable"


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda part: part[:1], "connect"),
        (lambda part: part[:-20], "connect"),
        (lambda part: part[:4] + b"\xff" * 30 + part[34:], None),
        (lambda part: b"??" + part[2:], "unreadable"),
    ],
    ids=["one byte", "cut", "damaged", "damaged magic"],
)
def test_a_second_stream_counts_as_much_as_the_first(server, coding, spoil, code):
    first, second = map(CODINGS[coding], (PAGE[:HALF], PAGE[HALF:]))
    url = coded(server, coding, first + spoil(second))
    assert failure(url, settings=ONCE).code in ([code] if code else ["connect", "unreadable"])
    assert "note 19.2" in fetch(coded(server, coding, first + second)).content


@pytest.mark.parametrize(
    ("coding", "packed"),
    {
        "no trailer": ("gzip", GZIP[:-8]),
        "half a trailer": ("gzip", GZIP[:-3]),
        "zlib data behind a gzip header, as old PHP writes": ("gzip", GZIP[:8] + zlib.compress(PAGE)),
        "every header field": ("gzip", b"\x1f\x8b\x08\x1e" + bytes(6) + b"\2\0a\0name\0note\0cc" + GZIP[10:]),
        "newline": ("gzip", GZIP + b"\r\n"),
        "padding": ("gzip", GZIP + bytes(500)),
        "comment": ("x-gzip", GZIP + "<!-- 缓存 served in 0.02 s -->".encode()),
        "two trailers": ("gzip", GZIP + GZIP[-8:]),
        "newline after Brotli": ("br", brotli.compress(PAGE) + b"\r\n"),
        "comment after Brotli": ("br", brotli.compress(PAGE) + b"\n<!-- served from the cache in 0.02 s -->"),
        "bare deflate": ("deflate", GZIP[10:-8]),
        "no checksum": ("deflate", zlib.compress(PAGE)[:-4]),
        "skippable frame": ("zstd", b"\x50\x2a\x4d\x18\2\0\0\0ab" + zstd.compress(PAGE) + b"\n"),
    }.values(),
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_what_browsers_put_up_with(server, coding, packed):
    assert fetch(coded(server, coding, packed), extract_mode="raw").content == PAGE.decode()
    assert inflate(coding.removeprefix("x-"), packed, step=1) == PAGE


def test_a_wrong_checksum_is_damage(server):
    assert "checksum" in failure(coded(server, "gzip", GZIP[:-8] + bytes(8)), settings=ONCE).error


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("size", [2**20, 2**20 + 1, 3 * 2**20])
def test_large_bodies_come_in_bounded_pieces(coding, size):
    body = random.Random(0).randbytes(70_000).ljust(size, b"a")
    packed = brotli.compress(body, quality=1) if coding == "br" else CODINGS[coding](body)
    assert inflate(coding, packed) == body
    if coding in ("gzip", "zstd"):
        assert inflate(coding, packed * 2) == body * 2


@given(st.sampled_from(list(CODINGS)), st.binary(max_size=200), st.integers(1, 50), st.data())
def test_no_cut_yields_less_than_the_whole(coding, body, step, data):
    packed = CODINGS[coding](body * 3)
    kept = data.draw(st.integers(1, len(packed)))
    if kept >= len(packed) - {"gzip": 8, "deflate": 4}.get(coding, 0):
        assert inflate(coding, packed[:kept], step) == body * 3
    else:
        with pytest.raises(EOFError):
            inflate(coding, packed[:kept], step)


@pytest.mark.parametrize(
    ("body", "span", "whole"),
    [
        (PAGE[:HALF], f"0-{HALF - 1}/{len(PAGE)}", False),
        (PAGE[HALF:], f"{HALF}-{len(PAGE) - 1}/*", False),
        (PAGE[:HALF], f"0-{len(PAGE) - 1}/{len(PAGE)}", False),
        (PAGE, f"0-{len(PAGE) - 1}/{len(PAGE)}", True),
        (PAGE, f"0-99/{len(PAGE)}", True),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_content_range_on_a_200(server, body, span, whole):
    url = server.add("/", sends(HEAD + f"Content-Range: bytes {span}\r\n\r\n".encode() + body))
    if whole:
        assert "note 19.2" in fetch(url).content
    else:
        assert "only a part" in failure(url, settings=ONCE).error


def test_a_part_is_asked_for_again_unless_the_caller_wanted_it(server):
    part = Reply("abc", "text/plain", headers={"Content-Range": "bytes 0-2/6"})
    assert fetch(server.add("/", in_turn(part, Reply("abcdef", "text/plain")))).content == "abcdef"
    assert fetch(server.add("/part", part), headers={"Range": "bytes=0-2"}).content == "abc"
