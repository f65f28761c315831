"""Holds a reply while it arrives, on disk when it is large, so that many can arrive at once."""

import tempfile
from pathlib import Path
from typing import IO

_IN_MEMORY = 4 * 2**20


class Spool:
    def __init__(self, folder: Path) -> None:
        self.size = 0
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._disk_works = True
        self._pending = bytearray()

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._pending += chunk
        if len(self._pending) > _IN_MEMORY and self._disk_works:
            try:
                self._file = self._file or tempfile.TemporaryFile(dir=self._folder, buffering=0)  # noqa: SIM115
                del self._pending[: self._file.write(self._pending)]
            except OSError:
                self._disk_works = False  # A full disk must not cost the image: the rest stays in memory.

    def read(self) -> bytes | bytearray:
        if not self._file:
            return self._pending
        whole = bytearray(self.size)
        stored = self.size - len(self._pending)
        with open(self._file.fileno(), "rb", closefd=False) as reader:
            reader.seek(0)
            reader.readinto(memoryview(whole)[:stored])
        whole[stored:] = self._pending
        return whole

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._pending, self.size = None, bytearray(), 0
