"""HTTP/1.1 on a stream, one exchange after another. Whatever the server does wrong is an OSError."""

import contextlib
import re
from collections.abc import AsyncGenerator

import h11

from pincers.errors import PincersError
from pincers.net.wire.stream import Stream

Fields = list[tuple[bytes, bytes]]

MAX_HEAD_BYTES = 300 * 1024  # What curl accepts.
_MOST_INTERIM_REPLIES = 20
_READ_BYTES = 256 * 1024
_HEAD_END = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_FIELD = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)")
_CONTROLS = bytes([*range(9), *range(10, 32), 127])


class Http1:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self._state = h11.Connection(h11.CLIENT, MAX_HEAD_BYTES)

    @property
    def is_reusable(self) -> bool:
        finished = self._state.our_state is h11.IDLE and not self._state.trailing_data[0]
        return finished and self.stream.is_open and not self.stream.unread

    async def exchange(
        self, method: str, target: str, fields: Fields, content: bytes = b""
    ) -> tuple[int, Fields]:
        """Send a request, and wait for the head of its response."""
        try:
            head = self._state.send(h11.Request(method=method, target=target, headers=fields))
        except h11.LocalProtocolError:
            # The library's message would quote the header, which may be a key.
            message = "the request has a header that HTTP does not allow"
            raise PincersError(
                "invalid_argument", message, "Look for a line break in a header or key."
            ) from None
        self._state.send_with_data_passthrough(h11.Data(content))
        self._state.send(h11.EndOfMessage())
        # A server may refuse a large request and hang up; its answer says more than the broken pipe.
        with contextlib.suppress(OSError):
            await self.stream.write(head + content)
        for _ in range(_MOST_INTERIM_REPLIES):
            self._state.receive_data(_mended(await self._read_head()))
            if isinstance(event := self._next_event(), h11.Response):
                return event.status_code, list(event.headers)
        raise ConnectionError("interim replies without end")

    async def body(self) -> AsyncGenerator[bytes]:
        while not isinstance(event := self._next_event(), h11.EndOfMessage):
            if isinstance(event, h11.Data):
                yield bytes(event.data)
            else:
                self._state.receive_data(await self.stream.read(_READ_BYTES))
        if self._state.our_state is self._state.their_state is h11.DONE:
            self._state.start_next_cycle()

    def _next_event(self) -> object:
        try:
            return self._state.next_event()
        except h11.ProtocolError as error:
            raise ConnectionError(str(error)) from None

    async def _read_head(self) -> bytes:
        unread, searched = self.stream.unread, 0
        while not (end := _HEAD_END.search(unread, searched, MAX_HEAD_BYTES)):
            if not b"HTTP/".startswith(unread[:5]):
                raise ConnectionError("it does not speak HTTP")
            if len(unread) >= MAX_HEAD_BYTES:
                raise ConnectionError(f"its headers pass {MAX_HEAD_BYTES:,} bytes")
            searched = max(0, len(unread) - 2)
            if not await self.stream.fill():
                raise ConnectionError("the connection was closed")
        head = bytes(unread[: end.start()])
        del unread[: end.end()]
        return head


def _mended(head: bytes) -> bytes:
    """Without the sloppy lines that browsers and curl put up with, and that h11 refuses."""
    status, *lines = _FOLD.sub(b" ", head).split(b"\n")
    kept, chunked = [status.rstrip(b"\r")], False
    for line in lines:
        if field := _FIELD.match(line.translate(None, _CONTROLS)):
            if field[1].lower() == b"transfer-encoding":
                chunked |= b"chunked" in field[2].lower()
            else:
                kept.append(field[1] + b":" + field[2])
    return b"\r\n".join([*kept, *[b"Transfer-Encoding: chunked"] * chunked, b"", b""])
