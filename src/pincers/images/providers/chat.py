"""Chat completions that answer with pictures, which is how many relays offer Gemini's image models."""

import re
from typing import Any

from pincers.images.provider import Declined, Order, Picture, Reply
from pincers.images.providers.api import Api
from pincers.images.replies import declined, dig, each, failure, picture, text

_LINK = re.compile(r"!\[[^\[\]]{0,500}+\]\((https?://[^\s()]++)|(data:image/[\w.+-]{1,30};base64,[\w+/=-]++)")


async def generate(api: Api, order: Order) -> Reply:
    fields = {
        "model": order.model,
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": order.prompt}, *image_parts(order)]}
        ],
        "modalities": ["image", "text"],
        "image_config": {"aspect_ratio": order.aspect_ratio, "image_size": order.resolution},
        "seed": order.seed,
        "stream": False,
    }
    body = await api.submit(api.url("/chat/completions"), fields)
    if dig(body, "error"):
        raise failure(body)
    return Reply(
        [outcome for choice in each(body, "choices") for outcome in _outcomes(choice)], dig(body, "usage")
    )


def image_parts(order: Order) -> list[dict[str, Any]]:
    return [{"type": "image_url", "image_url": {"url": each.data_uri}} for each in order.references]


def linked_pictures(words: str) -> list[Picture]:
    """The images that a relay has written into its text, as Markdown or as bare data URIs."""
    return [Picture([source]) for source in dict.fromkeys(link or uri for link, uri in _LINK.findall(words))]


def _outcomes(choice: Any) -> list[Picture | Declined]:
    content = each(choice, "message", "content")
    words = " ".join(text(part) or text(part, "text") for part in content).strip()
    attached = each(choice, "message", "images") or [part for part in content if isinstance(part, dict)]
    if pictures := [found for part in attached if (found := picture(part))] or linked_pictures(words):
        return [*pictures]
    if "://" in words:
        return []  # An address in some other form may be the image, so this is no proof of a refusal.
    reason = words or text(choice, "message", "refusal")
    return [declined("refused", reason)] if reason or dig(choice, "finish_reason") == "content_filter" else []
