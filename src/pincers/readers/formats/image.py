"""A picture: its format and size, a preview, and its text when OCR is installed."""

import time

from pincers.installation import extra_hint
from pincers.readers import ocr
from pincers.readers.document import Document
from pincers.readers.pdf.layout.arrange import to_markdown
from pincers.readers.pictures import as_seen, make_preview, opened


def read_image(body: bytes, media_type: str, deadline: float) -> Document:
    with opened(body) as file:
        kind, has_pages = file.format, file.format == "TIFF" and getattr(file, "is_animated", False)
        picture = as_seen(file)
    width, height = picture.size
    document = Document(f"{kind} image, {width} × {height} pixels.", media_type, "image")
    document.metadata = {"width": width, "height": height}
    document.preview = make_preview(body)
    if has_pages:
        document.warnings.append("This TIFF has several pages, and only the first was read.")
    if not ocr.is_installed():
        document.warnings.append(f"Any text in the picture was not read. {extra_hint('ocr')}")
    elif not (page := ocr.recognise(picture, 0.9 * deadline + 0.1 * time.monotonic())):
        document.warnings.append("Time ran out before the text in the picture was read.")
        document.complete = False
    elif page.spans:
        document.content += "\n\n" + to_markdown({1: page}, {})[1]
        document.extractor = "ocr"
        document.warnings.append(f"The text {ocr.CAUTION}")
    return document
