"""A private folder of job records, which processes and machines share through files and locks alone.

ID.json                    the record, replaced whole
ID.lock                    locked by whoever is running the job
ID.promised                its caller was told to come back for it
CALL.cancelled             a client has cancelled that call, perhaps at another replica
unclaimed/FINGERPRINT.ID   there until a caller has the result, and locked by the caller who is waiting
"""

import asyncio
import contextlib
import os
import re
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

import platformdirs

from pincers.errors import PincersError
from pincers.images.jobs import record as records
from pincers.images.jobs.locks import Lock, is_held
from pincers.images.jobs.record import ID, Record
from pincers.settings import Settings

KEPT_DAYS = 7
_OUR_FILE = re.compile(rf"{ID.pattern}\.\w+")
_BESIDE_SERVED_IMAGES = ".pincers-service-jobs"
_PRUNE_EVERY_SECONDS = 3600
_MOST_SEARCHED = 1000


class JobStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._unclaimed = folder / "unclaimed"

    def read(self, job_id: str) -> Record | None:
        try:
            return records.decode((self.folder / f"{job_id}.json").read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            hint = "Look for its images in the image folder before paying for them again."
            raise PincersError(
                "outcome_unknown", f"the record of job {job_id} cannot be read: {cause}", hint
            ) from None

    def write(self, job_id: str, data: bytes) -> None:
        """Only for the holder of the job's lock. Raises OSError."""
        draft = self.folder / f"{job_id}.part"
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
        draft.replace(self.folder / f"{job_id}.json")

    def newest_first(self) -> Iterator[Record]:
        """Those that can be read."""
        files = sorted(_dated(self.folder, ".json"), reverse=True)
        for _, path in files[:_MOST_SEARCHED]:
            with contextlib.suppress(PincersError):
                if record := self.read(path.stem):
                    yield record

    @contextlib.asynccontextmanager
    async def running(self, job_id: str) -> AsyncIterator[None]:
        """Waits until nobody else runs the job, and keeps the others out."""
        with recording():
            while not (lock := Lock.take(self.folder / f"{job_id}.lock")):  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        try:
            with contextlib.suppress(OSError):
                os.utime(lock.path)  # So that it is not pruned while it is held.
            yield
        finally:
            lock.release()

    def is_running(self, job_id: str) -> bool:
        return is_held(self.folder / f"{job_id}.lock")

    def claim_file(self, fingerprint: str, job_id: str) -> Path:
        return self._unclaimed / f"{fingerprint}.{job_id}"

    def unclaimed(self, fingerprint: str) -> list[tuple[float, Path]]:
        """The claim files of the jobs that were asked for in this way, oldest first, with their times."""
        return sorted(_dated(self._unclaimed, prefix=f"{fingerprint}."))

    def promise(self, job_id: str) -> None:
        with contextlib.suppress(OSError):
            (self.folder / f"{job_id}.promised").touch(0o600)

    def is_wanted(self, record: Record) -> bool:
        """Whether a caller is waiting for the job, or was told to come back."""
        promised = self.folder / f"{record.id}.promised"
        return is_held(self.claim_file(record.fingerprint, record.id)) or promised.exists()

    def note_cancellation(self, call_id: str) -> None:
        with contextlib.suppress(OSError):
            (self.folder / f"{call_id}.cancelled").touch(0o600)

    def was_cancelled(self, call_id: str) -> bool:
        return (self.folder / f"{call_id}.cancelled").exists()

    def locate(self, path: str) -> Path:
        """Where an image is from here. Each replica may mount the shared folder at a path of its own."""
        beside = self.folder.parent / Path(path).name
        return beside if self.folder.name == _BESIDE_SERVED_IMAGES and beside.exists() else Path(path)

    def prune(self) -> None:
        """Delete old records. The images are not here, and are never deleted."""
        stamp, now = self.folder / "pruned", time.time()
        with contextlib.suppress(OSError):
            if now - stamp.stat().st_mtime < _PRUNE_EVERY_SECONDS:
                return
        with contextlib.suppress(OSError):
            stamp.touch(0o600)
        for modified, path in (*_dated(self.folder), *_dated(self._unclaimed)):
            if now - modified > KEPT_DAYS * 86_400:
                with contextlib.suppress(OSError):
                    path.unlink()

    def check(self) -> None:
        """Prove that the folder is ours, and takes files and locks. Raises OSError."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        for folder in (self.folder, self._unclaimed):
            folder.mkdir(mode=0o700, exist_ok=True)
        if probe := Lock.take(self.folder / "probe"):
            probe.release()


def open_store(settings: Settings, *, shared: bool) -> JobStore:
    """A service's records lie with its images, where its replicas find them. Other records are the user's.

    Each place stands in for the other, as in a container whose home is read-only.
    """
    data, images = platformdirs.user_data_path("pincers", appauthor=False), settings.images_folder.absolute()
    first, second = (
        (images / _BESIDE_SERVED_IMAGES, data / "service-jobs")
        if shared
        else (data / "jobs", images / ".pincers-jobs")
    )
    try:
        (store := JobStore(first)).check()
    except OSError:
        with recording():
            (store := JobStore(second)).check()
    return store


@contextlib.contextmanager
def recording() -> Iterator[None]:
    """Words a failure of the store. It names no path, since a remote caller may see it."""
    try:
        yield
    except OSError as error:
        hint = "Nothing was sent. The operator must free some space, or set image_dir to a writable folder."
        raise PincersError(
            "invalid_settings", f"the job cannot be recorded: {error.strerror}", hint
        ) from None


def _dated(folder: Path, suffix: str = "", *, prefix: str = "") -> Iterator[tuple[float, Path]]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if (
                entry.name.startswith(prefix)
                and entry.name.endswith(suffix)
                and _OUR_FILE.fullmatch(entry.name)
            ):
                with contextlib.suppress(OSError):
                    yield entry.stat().st_mtime, Path(entry.path)
