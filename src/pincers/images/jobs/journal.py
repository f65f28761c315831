"""Keeps a running job's record on disk up to date."""

import contextlib
import time
from collections.abc import Sequence

from pincers.images.jobs.record import Record, decode, encode
from pincers.images.jobs.store import JobStore, recording


class Journal:
    def __init__(self, record: Record, store: JobStore, secrets: Sequence[str], *, shared: bool) -> None:
        self.record = record
        self._store = store
        self._secrets = secrets
        self._shared = shared

    @property
    def is_wanted(self) -> bool:
        """A service finishes what it has begun, since its caller may only have lost the connection."""
        return (self._shared and self.record.may_be_billed) or self._store.is_wanted(self.record)

    def commit(self) -> None:
        """Before spending: what cannot be recorded is not sent."""
        with recording():
            self._store.write(self.record.id, self._encoded())

    def save(self) -> None:
        """After spending: a full disk must not cost the image."""
        with contextlib.suppress(OSError):
            self._store.write(self.record.id, self._encoded())

    def as_stored(self) -> Record:
        """A copy that is fit to show."""
        return decode(self._encoded())

    def _encoded(self) -> bytes:
        self.record.updated = time.time()
        return encode(self.record, self._secrets)
