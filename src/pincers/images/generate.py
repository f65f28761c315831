"""Orders the stages: arguments, candidates, references, geometry, provider, verified files, result."""

import asyncio
import contextlib
import functools
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from pincers import progress
from pincers.errors import PincersError
from pincers.images.arguments import MAX_REFERENCES, ImageArguments
from pincers.images.catalogue import choice, endpoints
from pincers.images.catalogue.choice import Candidate, Needs
from pincers.images.catalogue.geometry import Geometry, parse_geometry
from pincers.images.catalogue.listing import describe
from pincers.images.delivery import saving
from pincers.images.inputs.convert import clean, clean_mask, fit_references
from pincers.images.inputs.files import FileAccess
from pincers.images.inputs.references import Loader
from pincers.images.jobs.attempt import Batch, Failure
from pincers.images.provider import Reference
from pincers.images.providers.api import Context
from pincers.images.redaction import presentable, total_usage
from pincers.images.result import Generation, ProviderList
from pincers.net.transport import Transport
from pincers.settings import Settings

_STAGE = "Failed to generate image"


class Generator:
    def __init__(self, settings: Settings, transport: Transport) -> None:
        self._settings = settings
        self._transport = transport

    async def generate(self, arguments: ImageArguments, files: FileAccess) -> Generation:
        deadline = time.monotonic() + self._settings.image_timeout_seconds
        folder = self._settings.images_folder.absolute()
        attempts: list[dict[str, Any]] = []
        try:
            context = Context(self._settings, self._transport, folder, deadline, asyncio.Lock())
            made = await _Call(arguments, files, self._endpoints, context, attempts).run()
        except PincersError as error:
            fields = error.at(_STAGE).to_dict() | {"attempts": attempts}
            raise PincersError.from_dict(presentable(fields, self._secrets)) from None
        images = [
            replace(image, revised_prompt=presentable(image.revised_prompt, self._secrets, "revisedPrompt"))
            for image in made.images
        ]
        notes = {"adjustments": made.adjustments, "attempts": made.attempts, "warnings": made.warnings}
        return replace(made, images=images, **presentable(notes, self._secrets))

    def list(self) -> ProviderList:
        providers = sorted(map(describe, self._endpoints.values()), key=lambda each: not each.configured)
        return ProviderList(status="ok", providers=providers, warnings=[*endpoints.installed()[1]])

    @functools.cached_property
    def _endpoints(self) -> choice.Endpoints:
        return endpoints.endpoints(self._settings)

    @functools.cached_property
    def _secrets(self) -> Sequence[str]:
        secrets = self._settings.secrets()
        with contextlib.suppress(PincersError):  # That error is then the one being shown.
            secrets += [secret for endpoint in self._endpoints.values() for secret in endpoint.secrets()]
        return secrets


class _Inputs(NamedTuple):
    references: list[Reference]
    mask: Reference | None
    notes: list[str]


class _Call:
    def __init__(
        self,
        arguments: ImageArguments,
        files: FileAccess,
        endpoints: choice.Endpoints,
        context: Context,
        attempts: list[dict[str, Any]],
    ) -> None:
        self._arguments = arguments
        self._endpoints = endpoints
        self._context = context
        self._attempts = attempts
        self._loader = Loader(context.settings, context.transport, files, context.deadline)
        self._sources = _sources(arguments)
        self._prompt = arguments.prompt or ""

    async def run(self) -> Generation:
        arguments, context = self._arguments, self._context
        geometry = parse_geometry(arguments.size, arguments.aspect_ratio, arguments.resolution)
        needs = Needs(
            len(self._sources), bool(arguments.mask), arguments.background == "transparent", len(self._prompt)
        )
        inputs, errors = None, []
        for candidate in choice.candidates(arguments.model, needs, self._endpoints, context.settings):
            try:
                choice.check(candidate, needs, self._endpoints)
            except PincersError as error:
                self._record(candidate, [Failure(error, arguments.count, final=False)])
                errors.append((False, error))
                continue
            async with progress.time_limit(context.deadline - time.monotonic(), "image_timeout_seconds"):
                saving.check_folder(context.folder, arguments.count)
                inputs = inputs or await self._load()
                batch, adjustments = await self._prepare(candidate, geometry, inputs)
            progress.report(f"asking {candidate.name}")
            await batch.run()
            self._record(candidate, batch.failures)
            if batch.delivery.images:
                return self._result(candidate, batch, adjustments)
            gravest = max(batch.failures, key=_gravity)
            errors.append((True, gravest.error.at(candidate.name)))
            if gravest.final or time.monotonic() >= context.deadline:
                raise errors[-1][1]
        # The first model that was really asked says more than one that was passed over.
        raise max(errors, key=lambda pair: pair[0])[1]

    async def _load(self) -> _Inputs:
        jobs = [
            self._loader.load(f"reference {n}", source, clean) for n, source in enumerate(self._sources, 1)
        ]
        if self._arguments.mask:
            jobs.append(self._loader.load("the mask", self._arguments.mask, clean_mask))
        tasks = [asyncio.ensure_future(job) for job in jobs]
        try:
            loaded = await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        references = [reference for reference, _ in loaded]
        mask = references.pop() if self._arguments.mask else None
        if mask and (mask.width, mask.height) != (references[0].width, references[0].height):
            sizes = [f"{each.width}x{each.height}" for each in (mask, references[0])]
            message = "the mask is {}, but the first reference is {}".format(*sizes)
            raise PincersError("invalid_argument", message, "Give a mask of the same size.")
        return _Inputs(references, mask, [note for _, notes in loaded for note in notes])

    async def _prepare(
        self, candidate: Candidate, geometry: Geometry, inputs: _Inputs
    ) -> tuple[Batch, list[str]]:
        order, notes = choice.make_order(candidate, self._arguments, geometry, inputs.references, inputs.mask)
        if inputs.references:
            progress.report("preparing the references")
            references, mask, changes = await asyncio.to_thread(
                fit_references, inputs.references, inputs.mask, order.abilities
            )
            order, notes = replace(order, references=references, mask=mask), notes + changes
        stem = saving.file_stem(self._arguments.filename, self._prompt)
        batch = Batch(candidate.endpoint, order, stem, self._context)
        if order.seed is not None and len(batch.orders) > 1:
            seeds = ", ".join(str(each.seed) for each in batch.orders)
            notes.append(
                f"seed {order.seed} became {seeds}, one for each request, so that the images differ."
            )
        return batch, inputs.notes + notes

    def _record(self, candidate: Candidate, failures: list[Failure]) -> None:
        entries: dict[str, dict[str, Any]] = {}
        for error, images, _ in failures:
            fields = {"provider": candidate.endpoint.id, "model": candidate.model, **error.to_dict()}
            entries.setdefault(repr(fields), fields | {"count": 0})["count"] += images
        self._attempts += entries.values()

    def _result(self, candidate: Candidate, batch: Batch, adjustments: list[str]) -> Generation:
        images, wanted = batch.delivery.images, self._arguments.count
        warnings = []
        if earlier := next(
            (
                each
                for each in self._attempts
                if each["provider"] != candidate.endpoint.id or each["model"] != candidate.model
            ),
            None,
        ):
            warnings.append(
                f"{candidate.name} stood in for {earlier['provider']}/{earlier['model']}: {earlier['error']}"
            )
        reasons: dict[str, int] = {}
        for error, count, _ in batch.failures:
            reason = f"({error.code}): {error}"
            reasons[reason] = reasons.get(reason, 0) + count
        warnings += [f"{count} of {wanted} images failed {reason}" for reason, count in reasons.items()]
        if len(images) > wanted:
            warnings.append(f"The provider sent {len(images)} images for {wanted}; all were saved.")
        if self._sources and candidate.abilities.edit_warning:
            warnings.append(candidate.abilities.edit_warning)
        return Generation(
            status="ok" if len(images) >= wanted else "partial",
            images=images,
            provider=candidate.endpoint.id,
            model=candidate.model,
            adjustments=adjustments,
            attempts=self._attempts,
            usage=total_usage(batch.usages),
            warnings=warnings + list(dict.fromkeys(batch.delivery.warnings)),
        )


def _sources(arguments: ImageArguments) -> list[str]:
    """The references, once the arguments are known to make sense together."""
    sources = list(arguments.images or ())
    if arguments.image and arguments.image not in sources:
        sources.insert(0, arguments.image)
    if not arguments.prompt:
        raise PincersError("invalid_argument", "prompt is required", "Say what to draw, or what to change.")
    if len(sources) > MAX_REFERENCES:
        message = f"there are {len(sources)} references, and the limit is {MAX_REFERENCES}"
        raise PincersError("invalid_argument", message, "Leave some out.")
    if arguments.mask and not sources:
        raise PincersError("invalid_argument", "a mask needs an image to edit", "Give `image` too.")
    return sources


def _gravity(failure: Failure) -> tuple[bool, bool, bool]:
    """What a caller must hear first: where a paid image is, then that one may exist."""
    return failure.final, "imageUrl" in failure.error.details, failure.error.code == "outcome_unknown"
