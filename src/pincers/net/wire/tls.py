"""Secures a stream, trusting what curl would trust."""

import functools
import os
import ssl
import sys

from pincers import progress
from pincers.errors import PincersError
from pincers.net.wire.stream import Stream, cause_of
from pincers.settings.sources import invalid


async def secure(stream: Stream, host: str, *, offer_http2: bool = False) -> bool:
    """Returns whether the server chose HTTP/2. On failure the stream is closed."""
    progress.report(f"securing the connection to {host}")
    try:
        return await stream.start_tls(tls_context(offer_http2, os.environ.get("SSL_CERT_FILE")), host) == "h2"
    except BaseException as error:
        stream.close()
        if isinstance(error, OSError):
            raise _failure(host, error) from None
        raise


@functools.cache
def tls_context(offer_http2: bool, cert_file: str | None) -> ssl.SSLContext:
    usual = ssl.get_default_verify_paths()
    context: ssl.SSLContext
    if cert_file or (sys.platform not in ("win32", "darwin") and (usual.cafile or usual.capath)):
        try:
            context = ssl.create_default_context(cafile=cert_file or None)
        except OSError as error:
            message = f"cannot load the certificates in SSL_CERT_FILE ({cert_file}): {cause_of(error)}"
            raise invalid(message, "Point SSL_CERT_FILE at a PEM file, or unset it.") from None
    else:
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Python 3.13 turns this on; it rejects many companies' own authorities, which curl accepts.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    # Python's own list lacks ciphers that browsers still offer, and that are all some older sites have.
    context.set_ciphers("DEFAULT:!aNULL:!eNULL:@SECLEVEL=2")
    context.set_alpn_protocols(["h2", "http/1.1"] if offer_http2 else ["http/1.1"])
    return context


def _failure(host: str, error: OSError) -> PincersError:
    if isinstance(error, ssl.SSLCertVerificationError):
        hint = "If this network inspects TLS, the operator can point SSL_CERT_FILE at its certificate."
        cause = getattr(error, "verify_message", None) or cause_of(error)
        return PincersError("tls", f"the certificate of {host} is not trusted: {cause}", hint)
    cut_off = isinstance(error, ssl.SSLEOFError) or not isinstance(error, ssl.SSLError)
    hint = "The connection may be filtered; try again." if cut_off else "The server may speak only http."
    message = f"the TLS handshake with {host} failed: {cause_of(error)}"
    return PincersError("tls", message, hint, retryable=cut_off)
