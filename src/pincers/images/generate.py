"""image_generate's entrance: checks a call, reads its references, and hands it to a job."""

import contextlib
import functools
import itertools
import reprlib
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pincers import progress
from pincers.errors import PincersError
from pincers.images.arguments import MAX_REFERENCES, ImageArguments
from pincers.images.catalogue import choice, endpoints
from pincers.images.catalogue.geometry import parse_geometry
from pincers.images.catalogue.listing import describe
from pincers.images.inputs.files import FileAccess
from pincers.images.jobs import caller, outcome
from pincers.images.jobs.hosting import Detached, InProcess
from pincers.images.jobs.record import ID, Record
from pincers.images.jobs.store import KEPT_DAYS, JobStore, open_store
from pincers.images.jobs.tracking import Tracker
from pincers.images.jobs.work import Inputs, Work, fingerprint_of
from pincers.images.redaction import presentable
from pincers.images.result import Generation, JobList, ProviderList
from pincers.settings import Settings

if TYPE_CHECKING:
    from pincers.net.transport import Transport

_STAGE = "Failed to generate image"
_JOBS_LISTED = 10


class Generator:
    def __init__(
        self, settings: Settings, transport: Callable[[], "Transport"], hosting: caller.Hosting = "in_process"
    ) -> None:
        self._settings = settings
        self._transport = transport
        self._shared = hosting == "shared"
        self._host = (
            Detached(settings)
            if hosting == "detached"
            else InProcess(settings, transport, shared=self._shared)
        )
        self.jobs = Tracker(self._host, hosting)

    async def generate(self, arguments: ImageArguments, files: FileAccess) -> Generation:
        """Raises `StillPending` for a caller with limited patience, as `status` does."""
        # A call that names a job never pays for another, whatever else it says.
        if arguments.job_id:
            return await self.status(arguments.job_id)
        patience_ends = _patience_ends()
        with self._presenting_errors():
            self._host.prepare()
            work = await self._work(arguments, files)
            return await self.jobs.submit(self._store(), work, patience_ends)

    async def status(self, job_id: str) -> Generation:
        """Wait for a job, and collect what its provider still holds."""
        with self._presenting_errors():
            store = self._store()
            return await self.jobs.follow(store, _find(store, job_id), _patience_ends())

    def recent(self, *, everywhere: bool) -> JobList:
        """Newest first. A tool call sees only the jobs that save into its own image folder."""
        store, folder = self._store(), str(self._settings.images_folder.absolute())
        visible = (
            each for each in store.newest_first() if everywhere or self._shared or each.folder == folder
        )
        records = sorted(itertools.islice(visible, _JOBS_LISTED), key=lambda each: -each.started)
        jobs = [outcome.summary(each, running=store.is_running(each.id)) for each in records]
        return JobList(status="ok", jobs=jobs)

    def list(self) -> ProviderList:
        providers = sorted(map(describe, self._endpoints.values()), key=lambda each: not each.configured)
        return ProviderList(status="ok", providers=providers, warnings=[*endpoints.installed()[1]])

    async def _work(self, arguments: ImageArguments, files: FileAccess) -> Work:
        settings = self._settings
        started, deadline = time.time(), time.monotonic() + settings.image_timeout_seconds
        sources = _sources(arguments)
        geometry = parse_geometry(arguments.size, arguments.aspect_ratio, arguments.resolution)
        needs = choice.Needs(
            len(sources),
            bool(arguments.mask),
            arguments.background == "transparent",
            len(arguments.prompt or ""),
        )
        candidates = choice.candidates(arguments.model, needs, self._endpoints, settings)
        inputs = Inputs()
        # When no model can take the call, the job says why, and the references are not worth reading.
        if sources and any(choice.can_take(each, needs, self._endpoints) for each in candidates):
            from pincers.images.inputs.references import Loader

            async with progress.time_limit(deadline - time.monotonic(), "image_timeout_seconds"):
                loader = Loader(settings, self._transport(), files, deadline)
                inputs = Inputs(*await loader.load_all(sources, arguments.mask))
        arguments = replace(arguments, image=None, images=None, mask=None)
        folder = "" if self._shared else str(settings.images_folder.absolute())
        fingerprint = fingerprint_of(arguments, geometry, inputs, candidates, folder)
        return Work(arguments, needs, geometry, inputs, fingerprint, started, deadline)

    @contextlib.contextmanager
    def _presenting_errors(self) -> Iterator[None]:
        try:
            yield
        except PincersError as error:
            fields = error.at(_STAGE).to_dict()
            fields.setdefault("attempts", [])
            raise PincersError.from_dict(presentable(fields, self._secrets)) from None

    def _store(self) -> JobStore:
        return open_store(self._settings, shared=self._shared)

    @functools.cached_property
    def _endpoints(self) -> choice.Endpoints:
        return endpoints.endpoints(self._settings)

    @property
    def _secrets(self) -> Sequence[str]:
        try:
            return endpoints.secrets(self._settings, self._endpoints)
        except PincersError:  # That error is then the one being shown.
            return self._settings.secrets()


def _patience_ends() -> float | None:
    patience = caller.patience_seconds.get()
    return None if patience is None else time.monotonic() + patience


def _find(store: JobStore, job_id: str) -> Record:
    """By its own id, or by one that a provider's queue gave it."""
    if ID.fullmatch(job_id) and (record := store.read(job_id)):
        return record
    for record in store.newest_first():
        if any(each.provider_job_id == job_id for attempt in record.attempts for each in attempt.requests):
            return record
    hint = f'action "status" without a jobId lists the recent jobs. Records are kept for {KEPT_DAYS} days.'
    raise PincersError("invalid_argument", f"there is no job {reprlib.repr(job_id)}", hint)


def _sources(arguments: ImageArguments) -> Sequence[str]:
    """The references, once the arguments are known to make sense together."""
    sources = list(arguments.images or ())
    if arguments.image and arguments.image not in sources:
        sources.insert(0, arguments.image)
    if arguments.action == "status":
        raise PincersError("invalid_argument", "status needs a jobId here", "list_image_jobs lists the jobs.")
    if not arguments.prompt:
        raise PincersError("invalid_argument", "prompt is required", "Say what to draw, or what to change.")
    if len(sources) > MAX_REFERENCES:
        message = f"there are {len(sources)} references, and the limit is {MAX_REFERENCES}"
        raise PincersError("invalid_argument", message, "Leave some out.")
    if arguments.mask and not sources:
        raise PincersError("invalid_argument", "a mask needs an image to edit", "Give `image` too.")
    return sources
