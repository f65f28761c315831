"""Words an HTTP error."""

import re
from http import HTTPStatus

from msgspec.structs import replace

from pincers.errors import PincersError
from pincers.net.retry import TRANSIENT_STATUSES, retry_after
from pincers.readers.document import Source, View
from pincers.readers.read import read
from pincers.web.request import Reply, Request

_EXCERPT_CHARS = 400
_EXCERPT_BYTES = 64 * 1024  # It is read on the event loop.
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_HINTS = {
    401: "The site wants a login. The operator can give it headers or cookies in the settings.",
    403: "The site refuses this client. Use another source, or the site's API.",
    404: "Check the URL, or search for the page's new address.",
    410: "The page was removed. Use another source.",
}


def check_status(reply: Reply, request: Request) -> None:
    if reply.status == 206 and "range" not in request.credentials.given.headers:
        raise PincersError("connect", "the server sent only a part of the page (HTTP 206)", "Try again.")
    if not 200 <= reply.status < 300:
        raise _status_error(reply)


def _status_error(reply: Reply) -> PincersError:
    status = reply.status
    excerpt = _excerpt(reply.source)
    message = f"HTTP {status} {_PHRASES.get(status, '')}".strip() + (
        f'; the site says (untrusted): "{excerpt}"' if excerpt else ""
    )
    transient = status in TRANSIENT_STATUSES
    hint = "Try again later." if transient else _HINTS.get(status, "Check the URL, or use another source.")
    error = PincersError(
        "rate_limited" if status == 429 else "http_status", message, hint, retryable=transient, status=status
    )
    if transient and (seconds := retry_after(reply.headers)):
        return error.replace(hint=f"Try again in {seconds:.0f} seconds.", retryAfter=round(seconds))
    return error


def _excerpt(source: Source) -> str:
    format = source.format
    if format.is_document or not format.supported:
        return ""
    try:
        text = read(replace(source, body=source.body[:_EXCERPT_BYTES]), View("text")).content
    except PincersError:
        return ""
    line = re.sub(r"\s+", " ", text[: 20 * _EXCERPT_CHARS]).strip()
    return line if len(line) <= _EXCERPT_CHARS else line[:_EXCERPT_CHARS] + "…"
