"""OpenAI's Images API, which Azure, DeepInfra and most relays also speak."""

from typing import Any

from pincers.images.provider import Order, Reply
from pincers.images.providers.api import Api
from pincers.images.replies import listed_images
from pincers.url import Url

_AZURE_VERSION = "2025-04-01-preview"


async def generate(api: Api, order: Order) -> Reply:
    return listed_images(await submit(api, order, api.url(route(order))))


async def generate_on_azure(api: Api, order: Order) -> Reply:
    if api.url("").target.endswith("/openai/v1"):
        return await generate(api, order)
    version = {"api-version": api.settings.api_version or _AZURE_VERSION}
    url = api.url(f"/openai/deployments/{order.model}{route(order)}", version, without="/openai")
    return listed_images(await submit(api, order, url))


async def generate_on_deepinfra(api: Api, order: Order) -> Reply:
    return listed_images(await submit(api, order, api.url(route(order)), response_format="b64_json"))


def route(order: Order) -> str:
    return "/images/edits" if order.references else "/images/generations"


async def submit(api: Api, order: Order, url: Url, **more: str) -> Any:
    fields = {
        "model": order.model,
        "prompt": order.prompt,
        "n": order.count,
        "size": order.size_text(),
        **order.options,
    }
    files = [("image[]" if len(order.references) > 1 else "image", each) for each in order.references]
    return await api.submit(url, fields | more, [*files, ("mask", order.mask)] if order.mask else files)
