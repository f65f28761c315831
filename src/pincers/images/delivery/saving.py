"""Writes files whole or not at all, under names that replace nothing."""

import contextlib
import itertools
import os
import re
import shutil
import sys
import tempfile
import time
import unicodedata
from pathlib import Path

from pincers.errors import PincersError

SPARE_PREFIX = "pincers-images-"
"""Starts the name of a temporary folder that took an image for which the image folder had no room."""
_ROOM_PER_IMAGE = 4 * 2**20
_EXTENSION = re.compile(r"\.(?:png|jpe?g|webp|gif|avif|svg|bmp|tiff?|heic)$", re.IGNORECASE)
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)


def check_folder(folder: Path, count: int) -> None:
    """Prove that the folder takes a file. The error names no path, since a remote caller may see it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"\0")
        space = shutil.disk_usage(folder)
        # Some network drives report no size at all.
        if space.total and space.free < count * _ROOM_PER_IMAGE:
            raise OSError(0, "The disk is nearly full")
    except OSError as error:
        raise PincersError(
            "invalid_settings",
            f"the image folder cannot be written: {error.strerror}",
            "Nothing was sent. The operator can set image_dir (PINCERS_IMAGE_DIR) to another folder.",
        ) from None


def file_stem(filename: str | None, prompt: str) -> str:
    """A name that is safe on every system: the hint's last part, else the prompt's start and the time."""
    hint = _EXTENSION.sub("", re.split(r"[/\\]", filename or "")[-1])
    stem = (
        _slug(hint, "._", 150)
        or f"{_slug(prompt.lower(), '', 48) or 'image'}-{time.strftime('%Y%m%d-%H%M%S')}"
    )
    return f"image-{stem}" if _WINDOWS_DEVICE.match(stem) else stem


def unguessable(stem: str) -> str:
    """For a file that is served to whoever knows its name."""
    return "{}_{}".format(re.sub(r"[^\w-]+", "-", stem)[:40], os.urandom(16).hex())


def save(folder: Path, stem: str, extension: str, data: bytes) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{os.urandom(8).hex()}.part"
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.{extension}" for n in itertools.count(1))
        return next(path for path in paths if _publish(draft, path))
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _publish(draft: Path, path: Path) -> bool:
    """Give the draft this name, unless it is taken. A rename would replace what is there; a link cannot."""
    try:
        try:
            os.link(draft, path)
        except FileExistsError:
            raise
        except OSError:  # FAT and some network drives have no links.
            path.touch(exist_ok=False)
            draft.replace(path)
    except FileExistsError:
        return False
    return True


def _slug(text: str, also: str, max_bytes: int) -> str:
    text = unicodedata.normalize("NFC", text[:500])
    # Marks are kept because Hindi and Thai cannot be written without them.
    kept = (each if each in also or unicodedata.category(each)[0] in "LMN" else " " for each in text)
    slug = "-".join("".join(kept).split()).strip(".-")
    encoding = sys.getfilesystemencoding()  # A name that it cannot hold would fail only after paying.
    return slug.encode(encoding, "ignore")[:max_bytes].decode(encoding, "ignore").strip(".-")
