"""Turns what a provider sent into verified files, and keeps whatever may be a paid image."""

import asyncio
import contextlib
import re
import tempfile
from pathlib import Path
from typing import Any

from pincers import progress
from pincers.errors import PincersError
from pincers.images import encoding
from pincers.images.catalogue.geometry import distance, edge_of, shape_of
from pincers.images.delivery import saving
from pincers.images.delivery.measure import Measure, measure, sniff
from pincers.images.jobs.record import Attempt, Link
from pincers.images.provider import Order, Picture
from pincers.images.providers.api import Api, Context
from pincers.images.replies import unclear
from pincers.images.result import Image

# Whole or relative. "/9j/" is how a JPEG starts in base64, which never has a dot.
_URL = re.compile(r"\s*+(?:https?://|/(?!9j/)|[\w/-]{0,300}+\.[\w./])", re.IGNORECASE)
_DOWNLOADS_AT_ONCE = 4
_SMALLEST_WORTH_KEEPING = 16 * 1024
_PAID = "The image is paid for: do not generate it again."


class Delivery:
    """Nothing here waits between having an image and saving it, so no cancellation can come between."""

    def __init__(self, order: Order, attempt: Attempt, context: Context) -> None:
        self.images = attempt.images
        self.warnings = attempt.warnings
        self.disk_failed = False
        self._order = order
        self._stem = attempt.stem
        self._served = context.served
        self._folder = context.folder
        self._limit = context.settings.max_image_bytes
        self._spare_folder: Path | None = None
        self._downloads = asyncio.Semaphore(_DOWNLOADS_AT_ONCE)

    def take_inline(self, picture: Picture) -> str | None:
        """Save a picture that came in the reply. Otherwise return the URL to fetch it from, or raise."""
        url = next((source for source in picture.sources if _URL.match(source)), None)
        for source in picture.sources:
            if not _URL.match(source):
                try:
                    self._store(self._decoded(source), picture)
                    return None
                except PincersError:
                    if not url:
                        raise
        return url

    async def download(self, api: Api, link: Link) -> None:
        try:
            async with self._downloads:
                url, response, data = await api.download(
                    api.url("/").join(link.address), self._limit, with_key=link.needs_key
                )
            if response.status >= 300:
                raise PincersError("provider_error", f"{url.host} answered HTTP {response.status}")
            self._store(data, link)
        except PincersError as error:
            raise undelivered(api, link.address, error) from None

    def salvage(self, body: bytes | bytearray, cause: str) -> int:
        """Save the whole images in a reply that could not be read, and count them."""
        before = len(self.images)
        inputs = [each.data for each in (*self._order.references, self._order.mask) if each]
        # Drafts and echoed references are not results, and in a broken reply drafts cannot be told apart.
        found = (
            []
            if b'"thought"' in body
            else [bytes(body)]
            if sniff(bytes(body[:8192]))
            else encoding.embedded(body)
        )
        for data in found:
            try:
                if (
                    data not in inputs
                    and measure(data).size
                    and len(self.images) - before < 2 * self._order.count
                ):
                    self._store(data, Picture(()))
            except (ValueError, PincersError):
                continue
        if len(self.images) > before:
            self.warnings.append(f"An image was recovered although {cause}.")
        return len(self.images) - before

    def keep(self, data: bytes | bytearray) -> dict[str, Any]:
        """Put aside data from which a person may still get an image. Returns the detail that names it."""
        if len(data) < _SMALLEST_WORTH_KEEPING or data[:200].lstrip().startswith(b"<"):
            return {}
        try:
            return {"keptFile": self._save("unreadable", bytes(data)).name}
        except PincersError:
            return {}

    def _decoded(self, source: str) -> bytes:
        try:
            return encoding.decode(source)
        except ValueError:
            details = self.keep(source.encode()) or {"reply": source}
            raise unclear("the reply holds neither base64 nor a URL", **details) from None

    def _store(self, data: bytes, picture: Picture | Link) -> None:
        try:
            kind = measure(data)
        except ValueError as error:
            message = f"what the provider sent is unusable: {error}"
            hint = "It may have been billed. Tell the user before trying again."
            raise PincersError("provider_error", message, hint, **self.keep(data)) from None
        path = self._save(kind.extension, data)
        width, height = kind.size or (None, None)
        self.images.append(
            Image(
                path=str(path),
                url=path.as_uri(),
                width=width,
                height=height,
                prompt=self._order.prompt,
                mime_type=kind.mime_type,
                revised_prompt=picture.revised_prompt,
                seed=picture.seed,
            )
        )
        self.warnings += _surprises(self._order, kind)
        if len(data) > self._limit:
            self.warnings.append(
                "An image is larger than max_image_bytes; it was kept because it is paid for."
            )
        progress.report(f"saving image {len(self.images)} of {max(self._order.count, len(self.images))}")

    def _save(self, extension: str, data: bytes) -> Path:
        stem = saving.unguessable(self._stem) if self._served else self._stem
        try:
            return saving.save(self._folder, stem, extension, data)
        except OSError as error:
            self.disk_failed = True
            cause = f"the image folder cannot be written ({error.strerror})"
        try:
            self._spare_folder = self._spare_folder or Path(tempfile.mkdtemp(prefix=saving.SPARE_PREFIX))
            path = saving.save(self._spare_folder, stem, extension, data)
        except OSError:
            hint = "The operator must free some space, or set image_dir, before another image is paid for."
            raise PincersError("invalid_settings", f"the image was made, but {cause}", hint) from None
        self.warnings.append(
            f"An image is in the temporary folder, because {cause}. Move it somewhere lasting."
        )
        return path


def undelivered(api: Api, address: str, error: PincersError) -> PincersError:
    """An image that exists at a URL but is not saved. Trying the call again would pay twice."""
    own = error.code in (
        "blocked_address",
        "dns",
        "connect",
        "tls",
        "timeout",
        "too_large",
        "invalid_settings",
    )
    advice = {"too_large": "The operator can raise max_image_bytes.", "blocked_address": error.hint}
    with contextlib.suppress(PincersError):
        address = api.url("/").join(address).href
    return PincersError(
        error.code if own else "provider_error",
        f"the image was made but could not be fetched: {error}",
        f"{_PAID} It is at imageUrl, which may expire. {advice.get(error.code, '')}".strip(),
        retryable=False,
        imageUrl=address,
        **error.details,
    )


def _surprises(order: Order, kind: Measure) -> list[str]:
    """Where the file is not what was sent for: services and relays ignore settings without a word."""
    notes = []
    if not kind.size:
        notes.append(f"The size of a {kind.extension.upper()} image could not be measured.")
    else:
        width, height = kind.size
        if order.size and order.size != kind.size:
            notes.append(f"The provider made {width}x{height}, not {order.size_text()}.")
        if order.aspect_ratio and distance(width / height, shape_of(order.aspect_ratio)) > 0.05:
            notes.append(f"The provider made {width}x{height}, which is not {order.aspect_ratio}.")
        if order.resolution and max(kind.size) < 0.7 * edge_of(order.resolution):
            notes.append(f"The provider made {width}x{height}, which is less than {order.resolution}.")
    if order.output_format and not kind.mime_type.startswith(f"image/{order.output_format}"):
        notes.append(f"The provider sent {kind.mime_type}, not {order.output_format}.")
    if order.background == "transparent" and not kind.may_be_transparent:
        notes.append("The provider sent an image without transparency.")
    return notes
