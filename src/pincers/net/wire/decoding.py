"""Undoes one content coding, a bounded piece at a time."""

from collections.abc import AsyncGenerator, AsyncIterable

from httpx2 import DecodingError

# The public way to these is through a whole response, which takes ten times as long to import.
from httpx2._decoders import SUPPORTED_DECODERS


async def inflated(coding: str, chunks: AsyncIterable[bytes]) -> AsyncGenerator[bytes]:
    """Raises ValueError for data that is damaged, and EOFError for data that stops early."""
    decoder = SUPPORTED_DECODERS[coding]()
    began, last_state = False, None
    try:
        async for chunk in chunks:
            began |= bool(chunk)
            for piece in decoder.decode(chunk) if chunk else ():
                last_state = vars(decoder)["decompressor"]
                yield piece
    except DecodingError as error:
        if not getattr(last_state, "eof", False):
            raise ValueError(str(error)) from None
        return  # Stray bytes after a whole stream, such as a newline, which browsers ignore.
    # The decoders themselves notice a missing end only for gzip and zstd.
    state = vars(decoder)["decompressor"]
    ended = state.is_finished() if coding == "br" else state.eof or getattr(last_state, "eof", False)
    if began and not ended:
        raise EOFError(f"the {coding} data is incomplete")
