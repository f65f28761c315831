"""Volcengine Ark's Seedream."""

from pincers.images.provider import Order, Reply
from pincers.images.providers.api import Api
from pincers.images.replies import listed_images


async def generate(api: Api, order: Order) -> Reply:
    uris = [each.data_uri for each in order.references]
    fields = {
        "model": order.model,
        "prompt": order.prompt,
        "image": uris[0] if len(uris) == 1 else uris or None,
        "size": order.size_text() or order.resolution,
        "output_format": order.output_format,
        "seed": order.seed,
        "response_format": "b64_json",
        "watermark": False,
    }
    return listed_images(await api.submit(api.url("/images/generations"), fields))
