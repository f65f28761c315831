"""OpenRouter's image route."""

from pincers.images.provider import Order, Reply
from pincers.images.providers.api import Api
from pincers.images.providers.chat import image_parts
from pincers.images.replies import listed_images


async def generate(api: Api, order: Order) -> Reply:
    fields = {
        "model": order.model,
        "prompt": order.prompt,
        "n": order.count,
        "input_references": image_parts(order) or None,
        "size": order.size_text(),
        **order.options,
    }
    return listed_images(await api.submit(api.url("/images"), fields))
