"""fal's queue: submit, poll, then fetch the result."""

import re
from typing import Any

from pincers.images.provider import Declined, Order, Picture, Reply
from pincers.images.providers.api import Api
from pincers.images.replies import declined, dig, each, failure, picture, text, unclear
from pincers.url import Url

_EDITS = re.compile(r"edit|image-to-image|kontext|inpaint|redux|upscal")


async def generate(api: Api, order: Order) -> Reply:
    fields: dict[str, Any] = {
        "prompt": order.prompt,
        "num_images": order.count,
        "image_size": order.size and {"width": order.size[0], "height": order.size[1]},
        **order.options,
        "mask_url": order.mask and order.mask.data_uri,
    }
    route = order.model
    if uris := [each.data_uri for each in order.references]:
        if not _EDITS.search(route):
            route = route.removesuffix("/text-to-image") + order.abilities.edit_route
        single = order.abilities.max_references == 1 or route.endswith("/image-to-image")
        if single and len(uris) > 1:
            raise declined("provider_error", f"{route} takes one reference image")
        fields |= {"image_url": uris[0]} if single else {"image_urls": uris}
    job = await api.submit(api.url(f"/{route}"), fields)
    api.job_id = text(job, "request_id")
    if not api.job_id or dig(job, "images"):
        return _read(job)  # The blocking host, fal.run, answers at once.
    home = f"/{'/'.join(route.split('/')[:2])}/requests/{api.job_id}"
    state = await api.poll(
        _address(api, text(job, "status_url"), f"{home}/status"),
        lambda state: dig(state, "status") == "COMPLETED",
    )
    status, result = await api.get(_address(api, text(job, "response_url"), home))
    if status < 300 and (reply := _read(result)).outcomes:
        return reply
    # A model's own error comes with its details. Any other failure here hides a job that did finish.
    if status in (400, 422, 500) and (dig(result, "detail") or dig(result, "error")):
        raise failure(result, status)
    if dig(state, "error"):
        raise failure(state)
    raise unclear(f"the job ended, but its result (HTTP {status}) holds no image")


def _address(api: Api, given: str, path: str) -> Url:
    """The address that fal gave, unless it would take the key away from the endpoint, as behind a relay."""
    url = api.base.join(given) if given.startswith(("http://", "https://")) else None
    return url if url and url.origin == api.base.origin else api.url(path)


def _read(result: Any) -> Reply:
    flags = each(result, "has_nsfw_concepts")
    outcomes: list[Picture | Declined] = []
    for index, item in enumerate(each(result, "images") or each(result, "image")):
        if flags[index : index + 1] == [True]:
            outcomes.append(declined("refused", "the safety checker withheld the image"))
        elif found := picture(item):
            outcomes.append(found)
    if not outcomes and (dig(result, "detail") or dig(result, "error")):
        raise failure(result)
    return Reply(outcomes)
