"""Words the failures of a fetch: an HTTP error, and the tale of several routes."""

import re
from http import HTTPStatus

from msgspec.structs import replace

from pincers.errors import PincersError
from pincers.net.retry import TRANSIENT_STATUSES, retry_after
from pincers.readers import sniff
from pincers.readers.document import Source, View
from pincers.readers.read import read
from pincers.web.request import Reply, Visit

_EXCERPT_CHARS = 400
_EXCERPT_BYTES = 64 * 1024  # It is read on the event loop.
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_HINTS = {
    401: "The site wants a login. The operator can give it headers or cookies in the settings.",
    403: "The site refuses this client. Use another source, or the site's API.",
    404: "Check the URL, or search for the page's new address.",
    410: "The page was removed. Use another source.",
}


def check_status(reply: Reply, visit: Visit) -> None:
    if reply.status == 206 and "range" not in visit.credentials.given.headers:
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


def all_failed(failures: list[tuple[str, PincersError]]) -> PincersError:
    """The first cause leads, unless a later route met the operator's policy or a fault in the arguments."""
    first = failures[0][1]
    if len(failures) == 1:
        return first
    leading = next(
        (error for _, error in failures if error.code in ("blocked_address", "invalid_argument")), first
    )
    later = "".join(f". Then {route}: {error.error}" for route, error in failures[1:])
    attempts = [{"route": route, "code": error.code, "error": error.error} for route, error in failures]
    return leading.replace(error=first.error + later, attempts=attempts)


def _excerpt(source: Source) -> str:
    format = sniff.identify(source.body, source.content_type)
    if format.is_document or not format.supported:
        return ""
    try:
        text = read(replace(source, body=source.body[:_EXCERPT_BYTES]), View("text")).content
    except PincersError:
        return ""
    line = re.sub(r"\s+", " ", text[: 20 * _EXCERPT_CHARS]).strip()
    return line if len(line) <= _EXCERPT_CHARS else line[:_EXCERPT_CHARS] + "…"
