"""Alibaba DashScope's multimodal generation."""

from pincers.images.provider import Order, Picture, Reply
from pincers.images.providers.api import Api
from pincers.images.replies import dig, each, failure, text

_ROUTE = "/api/v1/services/aigc/multimodal-generation/generation"
_COUNTS = ("image_count", "input_image_count", "output_image_count", "input_tokens", "output_tokens")


async def generate(api: Api, order: Order) -> Reply:
    content = [*({"image": each.data_uri} for each in order.references), {"text": order.prompt}]
    fields = {
        "model": order.model,
        "input": {"messages": [{"role": "user", "content": content}]},
        "parameters": {
            "n": order.count,
            "size": order.size_text("*"),
            "seed": order.seed,
            "watermark": False,
        },
    }
    # DASHSCOPE_BASE_URL is often already set for chat, with one of these endings.
    body = await api.submit(api.url(_ROUTE, without="/api/v1|/compatible-mode/v1"), fields)
    api.request_id = text(body, "request_id")
    parts = [
        part for choice in each(body, "output", "choices") for part in each(choice, "message", "content")
    ]
    pictures = [Picture([source]) for part in parts if (source := text(part, "image"))]
    if not pictures and dig(body, "code"):
        raise failure(body)
    # The rest of `usage` is the images' width and height, which make no sense as sums.
    return Reply(pictures, {name: dig(body, "usage", name) for name in _COUNTS})
