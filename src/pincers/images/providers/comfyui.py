"""A ComfyUI server: upload, queue the operator's workflow, poll its history."""

import random
from typing import Any

from pincers.images.provider import Order, Picture, Reference, Reply
from pincers.images.providers.api import Api
from pincers.images.providers.workflow import Workflow, workflow_files
from pincers.images.replies import declined, dig, each, failure, text, unclear


async def generate(api: Api, order: Order) -> Reply:
    files = workflow_files(api.settings)
    if order.model not in files:
        raise declined("provider_error", f"there is no such workflow, only {', '.join(files)}")
    workflow = Workflow(files[order.model], api.settings.prompt_node)
    width, height = order.size or (None, None)
    # With the file's own seed, ComfyUI would answer a second request from its cache, with no image.
    seed = random.getrandbits(48) if order.seed is None else order.seed
    for slots, value in (
        (workflow.prompts, order.prompt),
        (workflow.seeds, seed),
        (workflow.widths, width),
        (workflow.heights, height),
        (workflow.batch_sizes, order.count),
    ):
        for inputs, name in slots if value is not None else ():
            inputs[name] = value
    for (inputs, name), reference in zip(workflow.images, order.references, strict=True):
        inputs[name] = await _upload(api, reference)
    job = await api.submit(api.url("/prompt"), {"prompt": workflow.graph})
    api.job_id = text(job, "prompt_id")
    if not api.job_id:
        raise failure(job) if dig(job, "error") else unclear("the reply names no job")
    history = await api.poll(api.url(f"/history/{api.job_id}"), lambda state: bool(dig(state, api.job_id)))
    return _read(api, history[api.job_id])


async def _upload(api: Api, reference: Reference) -> str:
    stored = await api.upload(api.url("/upload/image"), {"type": "input"}, [("image", reference)])
    if not text(stored, "name"):
        raise declined("provider_error", "the reference was not stored")
    return "/".join(filter(None, (text(stored, "subfolder"), text(stored, "name"))))


def _read(api: Api, run: Any) -> Reply:
    outputs = dig(run, "outputs")
    images = [
        image
        for node in (outputs.values() if isinstance(outputs, dict) else ())
        for image in each(node, "images")
    ]
    failed = dig(run, "status", "status_str") == "error"
    # Preview nodes show steps on the way, and count only in a finished workflow that saves nothing.
    results = [image for image in images if dig(image, "type") == "output"] or ([] if failed else images)
    if not results:
        events = [part for message in each(run, "status", "messages") for part in each(message)]
        reasons = [
            f"{text(event, 'node_type')}: {said}"
            for event in events
            if (said := text(event, "exception_message"))
        ]
        raise declined("provider_error", "; ".join(reasons) or "the workflow ended without an image")
    queries = [{key: text(image, key) for key in ("filename", "subfolder", "type")} for image in results]
    return Reply([Picture([api.url("/view", query).href], needs_key=True) for query in queries])
