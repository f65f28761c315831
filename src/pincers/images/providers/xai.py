"""xAI's images: OpenAI's routes, but with ratios for sizes and with edits in JSON."""

from typing import Any

from pincers.images.provider import Order, Reply
from pincers.images.providers.api import Api
from pincers.images.providers.openai import route
from pincers.images.replies import amount, listed_images

_TICKS_PER_USD = 10**10


async def generate(api: Api, order: Order) -> Reply:
    fields: dict[str, Any] = {
        "model": order.model,
        "prompt": order.prompt,
        "n": order.count,
        "response_format": "b64_json",
        "aspect_ratio": order.aspect_ratio,
        "resolution": order.resolution and order.resolution.lower(),
        "quality": order.quality,
    }
    if images := [{"type": "image_url", "url": each.data_uri} for each in order.references]:
        fields |= {"images": images} if len(images) > 1 else {"image": images[0]}
    body = await api.submit(api.url(route(order)), fields)
    ticks = amount(body, "usage", "cost_in_usd_ticks")
    return listed_images(body)._replace(cost_usd=None if ticks is None else ticks / _TICKS_PER_USD)
