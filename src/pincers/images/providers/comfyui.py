"""A ComfyUI server: upload, queue the operator's workflow, poll its history."""

import itertools
import random
from typing import Any

from pincers.errors import PincersError
from pincers.images.provider import Order, Picture, Reference, Reply
from pincers.images.providers.api import Api
from pincers.images.providers.workflow import Workflow, workflow_files
from pincers.images.replies import declined, dig, each, failure, text, unclear

_LOOKS_BEFORE_DOUBT = 3
_MISSES_OF_A_LOST_JOB = 2


async def generate(api: Api, order: Order) -> Reply:
    files = workflow_files(api.settings)
    if order.model not in files:
        raise declined("provider_error", f"there is no such workflow, only {', '.join(files)}")
    workflow = Workflow(files[order.model], api.settings.prompt_node)
    width, height = order.size or (None, None)
    # With the file's own seed, ComfyUI would answer a second request from its cache, with no image.
    seed = random.getrandbits(31) if order.seed is None else order.seed
    for slots, value in (
        (workflow.prompts, order.prompt),
        (workflow.seeds, seed),
        (workflow.widths, width),
        (workflow.heights, height),
        (workflow.batch_sizes, order.count),
    ):
        if value is not None:
            workflow.fill(slots, value)
    for slot, reference in zip(workflow.images, order.references, strict=True):
        workflow.fill([slot], await _upload(api, reference))
    job = await api.submit(api.url("/prompt"), {"prompt": workflow.graph})
    api.job_notes = {"seed": str(seed)} if workflow.seeds else {}
    api.job_id = text(job, "prompt_id")
    if not api.job_id:
        raise failure(job) if dig(job, "error") else unclear("the reply names no job")
    return await collect(api, order)


async def collect(api: Api, order: Order) -> Reply:
    """The history says nothing until a run ends, so only the queue tells a slow job from a lost one."""
    has_queue, misses = True, 0
    for looks in itertools.count():
        if run := dig(await api.job_state(api.url(f"/history/{api.job_id}")), api.job_id):
            break
        if misses == _MISSES_OF_A_LOST_JOB:
            raise declined(
                "provider_error", "the server has lost the job: it was restarted, or its queue cleared"
            )
        if has_queue and looks >= _LOOKS_BEFORE_DOUBT:
            queued = await _queued(api)
            has_queue = queued is not None
            misses = misses + 1 if queued is not None and api.job_id not in queued else 0
        await api.pause()
    return _read(api, run)


async def _queued(api: Api) -> list[Any] | None:
    """The ids of the running and waiting jobs. None behind a proxy that does not pass this route on."""
    try:
        _, queue = await api.get(api.url("/queue"))
    except PincersError:
        return None
    running, waiting = dig(queue, "queue_running"), dig(queue, "queue_pending")
    if not (isinstance(running, list) and isinstance(waiting, list)):
        return None
    return [entry[1] for entry in running + waiting if isinstance(entry, list) and len(entry) > 1]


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
    seed = int(noted) if (noted := api.job_notes.get("seed", "")).isdecimal() else None
    return Reply([Picture([api.url("/view", query).href], needs_key=True, seed=seed) for query in queries])
