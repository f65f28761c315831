"""fal's queue: submit, poll, then fetch the result."""

import re
from typing import Any

from pincers.images.catalogue.geometry import distance, shape_of
from pincers.images.provider import Declined, Order, Picture, Reply
from pincers.images.providers.api import Api
from pincers.images.replies import declined, dig, each, failure, picture, seed_of, text, unclear
from pincers.url import Url

# fal has hundreds of routes and no rule for their names. These patterns come from its client's types.
_EDITS = re.compile(
    r"edit|image-to-image|kontext|inpaint|outpaint|redux|upscal|remix|modify|reframe|fill|reference"
    r"|replace|background|differential|ideogram/character"
)
_EDIT_ROUTES = {
    "/edit-image": re.compile(r"flux-3|gpt-image-1/|emu-"),
    "/image-to-image": re.compile(
        r"flux(?:-1)?/|flux-(?:general|lora|krea)|sdxl|stable-diffusion|lcm|kolors|playground|hidream|juggernaut"
        r"|recraft|kling|glm-image|z-image|wan(?:-25|/v2\.[0-6])|/qwen-image$|^fal-ai/lora$"
    ),
}
_USUAL_RATIOS = ("1:1", "4:3", "3:4", "3:2", "2:3", "16:9", "9:16", "21:9")


async def generate(api: Api, order: Order) -> Reply:
    route = edit_route(order) if order.references else order.model
    job = await api.submit(api.url(f"/{route}"), _fields(order))
    api.job_notes = {name: text(job, name) for name in ("status_url", "response_url")}
    api.job_id = text(job, "request_id")
    if not api.job_id or dig(job, "images"):
        return _read(job)  # The blocking host, fal.run, answers at once.
    return await collect(api, order)


async def collect(api: Api, order: Order) -> Reply:
    home = f"/{'/'.join(order.model.split('/')[:2])}/requests/{api.job_id}"
    state = await api.poll(
        _address(api, "status_url", f"{home}/status"), lambda state: dig(state, "status") == "COMPLETED"
    )
    status, result = await api.get(_address(api, "response_url", home))
    if status < 300 and (reply := _read(result)).outcomes:
        return reply
    # A model's own error comes with its details. Any other failure here hides a job that did finish.
    if status in (400, 422, 500) and (dig(result, "detail") or dig(result, "error")):
        raise failure(result, status)
    if dig(state, "error"):
        raise failure(state)
    raise unclear(f"the job ended, but its result (HTTP {status}) holds no image")


def edit_route(order: Order) -> str:
    base = order.model.removesuffix("/text-to-image")
    if _EDITS.search(base):
        return base
    if order.abilities.edit_route is not None:
        return base + order.abilities.edit_route
    return base + next((route for route, ids in _EDIT_ROUTES.items() if ids.search(order.model)), "/edit")


def _fields(order: Order) -> dict[str, Any]:
    """A route ignores the fields that it lacks, so one whose schema is not known gets both spellings."""
    is_known = order.abilities.edit_route is not None
    fields: dict[str, Any] = {
        "prompt": order.prompt,
        "num_images": order.count,
        "image_size": order.size and {"width": order.size[0], "height": order.size[1]},
        **order.options,
        "mask_url": order.mask and order.mask.data_uri,
    }
    if order.size and not is_known:
        shape = order.size[0] / order.size[1]
        fields["aspect_ratio"] = min(_USUAL_RATIOS, key=lambda ratio: distance(shape_of(ratio), shape))
    uris = [each.data_uri for each in order.references]
    takes_one = order.abilities.max_references == 1
    # Several go as the list alone: a route that takes one then refuses them, instead of dropping the rest.
    if len(uris) == 1 and (takes_one or not is_known):
        fields["image_url"] = uris[0]
    if uris and not takes_one:
        fields["image_urls"] = uris
    return fields


def _address(api: Api, note: str, path: str) -> Url:
    """The address that fal gave, unless it would take the key away from the endpoint, as behind a relay."""
    given = api.job_notes.get(note, "")
    url = api.base.join(given) if given.startswith(("http://", "https://")) else None
    return url if url and url.origin == api.base.origin else api.url(path)


def _read(result: Any) -> Reply:
    flags = each(result, "has_nsfw_concepts")
    outcomes: list[Picture | Declined] = []
    for index, item in enumerate(each(result, "images") or each(result, "image")):
        if flags[index : index + 1] == [True]:
            outcomes.append(declined("refused", "the safety checker withheld the image"))
        elif found := picture(item, seed_of(result)):
            outcomes.append(found)
    if not outcomes and (dig(result, "detail") or dig(result, "error")):
        raise failure(result)
    return Reply(outcomes)
