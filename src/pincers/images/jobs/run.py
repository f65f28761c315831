"""Carries a job to its end: from the start, or from where an earlier run broke off."""

import asyncio
import time
from pathlib import Path

from msgspec.structs import asdict, replace

from pincers import progress
from pincers.errors import PincersError
from pincers.images.catalogue import choice, endpoints
from pincers.images.catalogue.choice import Candidate
from pincers.images.delivery import saving
from pincers.images.jobs.attempt import Batch, split
from pincers.images.jobs.journal import Journal
from pincers.images.jobs.outcome import gravest
from pincers.images.jobs.record import VERSION, Asked, Attempt, Failure, Record, Request, restore_links
from pincers.images.jobs.store import JobStore
from pincers.images.jobs.work import Assignment, Work
from pincers.images.provider import Order
from pincers.images.providers.api import Context
from pincers.images.replies import unclear
from pincers.net.transport import Transport
from pincers.settings import Settings


class Runner:
    def __init__(self, settings: Settings, transport: Transport, *, shared: bool = False) -> None:
        self._settings = settings
        self._transport = transport
        self._shared = shared
        self._endpoints = endpoints.endpoints(settings)
        self._secrets = endpoints.secrets(settings, self._endpoints)

    async def carry_out(self, assignment: Assignment) -> Record:
        """The finished record. However many ask for one job, and wherever, it is paid for once."""
        job_id, folder, work = assignment
        store = JobStore(folder)
        async with store.running(job_id):
            record = store.read(job_id)
            if work and not (record and record.may_be_billed):
                journal = self._journal(self._new_record(job_id, work), store)
                journal.commit()
                store.prune()
                await self._run(journal, work)
            elif not record:
                raise PincersError("outcome_unknown", f"the record of job {job_id} is gone", "Tell the user.")
            elif record.finished and not record.has_uncollected:
                return record
            else:
                journal = self._journal(record, store)
                await self._collect(journal)
            journal.record.finished = True
            journal.save()
            return journal.as_stored()

    def _new_record(self, job_id: str, work: Work) -> Record:
        return Record(
            version=VERSION,
            id=job_id,
            fingerprint=work.fingerprint,
            folder=str(self._settings.images_folder.absolute()),
            prompt=work.arguments.prompt or "",
            count=work.arguments.count,
            started=work.started,
            updated=work.started,
            deadline=time.time() + work.deadline - time.monotonic(),
        )

    async def _run(self, journal: Journal, work: Work) -> None:
        record = journal.record
        context = self._context(record, work.deadline)
        try:
            for candidate in choice.candidates(
                work.arguments.model, work.needs, self._endpoints, self._settings
            ):
                attempt = Attempt(provider=candidate.endpoint.id, model=candidate.model)
                try:
                    choice.check(candidate, work.needs, self._endpoints)
                except PincersError as error:
                    failure = Failure(error=error.to_dict(), count=record.count)
                    attempt.requests.append(Request(count=record.count, failures=[failure]))
                    record.attempts.append(attempt)
                    continue
                async with progress.time_limit(work.deadline - time.monotonic(), "image_timeout_seconds"):
                    saving.check_folder(context.folder, record.count)
                    order = await _prepare(candidate, attempt, work)
                record.attempts.append(attempt)
                progress.report(f"asking {candidate.name}")
                await Batch(candidate.endpoint, order, context, journal).send()
                if attempt.images:
                    if order.references and order.abilities.edit_warning:
                        attempt.warnings.insert(0, order.abilities.edit_warning)
                    return
                if gravest(attempt).final or time.monotonic() >= work.deadline:
                    raise _error_of(attempt)
            # The first model that was really asked says more than one that was passed over.
            first = max(record.attempts, key=lambda each: bool(each.host))
            raise self._with_way_out(_error_of(first), record, work)
        except PincersError as error:
            record.error = error.to_dict()

    async def _collect(self, journal: Journal) -> None:
        """Fetch what the provider still holds. Nothing here costs money."""
        record, seconds = journal.record, self._settings.image_timeout_seconds
        if not record.may_be_billed:
            message = "the job was interrupted before anything was sent"
            record.error = PincersError("timeout", message, "Nothing was billed. Call again.").to_dict()
            return
        attempt = record.attempts[-1]
        endpoint = self._endpoints.get(attempt.provider)
        if not (endpoint and endpoint.configured and not endpoint.problem and endpoint.host == attempt.host):
            if record.has_uncollected:
                message = f"the job is at {attempt.provider} ({attempt.host}), which is not set up here"
                raise PincersError("not_configured", message, "Ask again with the settings that started it.")
            endpoint = None
        record.finished, record.error, record.deadline = False, None, time.time() + seconds
        for request in attempt.requests:
            if not (request.answered or request.failures or attempt.is_in_queue(request)):
                request.failures.append(_broken_off(request))
        journal.save()
        if endpoint and record.has_uncollected:
            # Only its own: a provider could write the placeholder of another's key.
            restore_links(record, endpoint.secrets())
            abilities = Candidate(endpoint, attempt.model).abilities
            order = Order(
                model=attempt.model,
                abilities=abilities,
                prompt=record.prompt,
                count=record.count,
                **asdict(attempt.asked),
            )
            await Batch(endpoint, order, self._context(record, time.monotonic() + seconds), journal).collect()
        if not attempt.images:
            record.error = _error_of(attempt).to_dict()

    def _with_way_out(self, error: PincersError, record: Record, work: Work) -> PincersError:
        """Name another account when this one is empty. Spending there stays the operator's choice."""
        tried = {attempt.provider for attempt in record.attempts if attempt.host}
        if error.code == "quota" and len(tried) == 1:
            others = {name: each for name, each in self._endpoints.items() if name not in tried}
            if spare := choice.first_able(others.values(), work.needs):
                error.hint = (
                    f"The operator must add credit. {spare.endpoint.id} is set up too: if the user agrees to"
                    f" spend there, use model {spare.name}. The operator can add it to image_fallbacks."
                )
        return error

    def _journal(self, record: Record, store: JobStore) -> Journal:
        return Journal(record, store, self._secrets, shared=self._shared)

    def _context(self, record: Record, deadline: float) -> Context:
        # Each replica may mount the folder at a path of its own.
        folder = self._settings.images_folder.absolute() if self._shared else Path(record.folder)
        return Context(self._settings, self._transport, folder, deadline, asyncio.Lock(), self._shared)


async def _prepare(candidate: Candidate, attempt: Attempt, work: Work) -> Order:
    """Fit the call to the model, and note in the attempt what is to be sent."""
    inputs = work.inputs
    order, notes = choice.make_order(candidate, work.arguments, work.geometry, inputs.references, inputs.mask)
    if inputs.references:
        from pincers.images.inputs.convert import fit_references

        progress.report("preparing the references")
        references, mask, changes = await asyncio.to_thread(
            fit_references, inputs.references, inputs.mask, order.abilities
        )
        order, notes = replace(order, references=references, mask=mask), notes + changes
    attempt.host = candidate.endpoint.host
    attempt.queues = bool(candidate.endpoint.provider.collector)
    attempt.stem = saving.file_stem(work.arguments.filename, order.prompt)
    attempt.asked = Asked(**{name: getattr(order, name) for name in Asked.__struct_fields__})
    attempt.requests = split(order)
    if order.seed is not None and len(attempt.requests) > 1:
        seeds = ", ".join(str(each.seed) for each in attempt.requests)
        notes.append(f"seed {order.seed} became {seeds}, one for each request, so that the images differ.")
    attempt.adjustments = [*inputs.notes, *notes]
    return order


def _error_of(attempt: Attempt) -> PincersError:
    error = PincersError.from_dict(gravest(attempt).error)
    return error.at(attempt.name) if attempt.host else error


def _broken_off(request: Request) -> Failure:
    error = (
        unclear("the process that sent the request ended before the reply; the image may have been billed")
        if request.sent
        else PincersError("timeout", "not sent, because the job was interrupted", "Call again for the rest.")
    )
    return Failure(error=error.to_dict(), count=request.count, final=request.sent)
