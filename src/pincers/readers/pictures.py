"""Opening pictures safely, and small copies of them to show to a model."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps

from pincers.errors import PincersError

_PREVIEW_SIDE = 768
_MOST_PIXELS = 89_000_000
# Pillow knows many more, one of which it reads by running Ghostscript.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "AVIF", "TIFF", "BMP", "ICO", "JPEG2000")


def make_preview(data: bytes) -> bytes:
    """A small JPEG of a picture file."""
    with opened(data) as picture:
        picture.draft("RGB", (_PREVIEW_SIDE, _PREVIEW_SIDE))
        small = as_seen(picture)
    small.thumbnail((_PREVIEW_SIDE, _PREVIEW_SIDE))
    buffer = io.BytesIO()
    small.save(buffer, "JPEG", quality=75)
    return buffer.getvalue()


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """Pillow decodes late, so its failures are translated for the whole block."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as picture:
            if picture.width * picture.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError as error:
        raise PincersError(
            "too_large", "the picture has too many pixels", "Look for a smaller copy."
        ) from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise PincersError("unreadable", "the picture is damaged", "Look for another copy.") from error


def as_seen(picture: Image.Image) -> Image.Image:
    """In RGB, turned as the camera says, and on a background against which it shows."""
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda level: level / 257)
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    picture = picture.convert("RGBA")
    alpha = picture.getchannel("A")
    levels = picture.convert("L").histogram(alpha)
    is_light = any(levels) and not any(levels[:200])
    background = Image.new("RGB", picture.size, "dimgray" if is_light else "white")
    background.paste(picture, mask=alpha)
    return background
