"""Works out every change that installing or removing makes, and only then makes them."""

import contextlib
import json
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pincers.apps.hosts import merging
from pincers.apps.hosts.editing.edits import ABSENT, Table, dotted, edits_between, value_at
from pincers.apps.hosts.editing.files import SettingsFile, check_writable, read_text, refusal, write_text
from pincers.apps.hosts.plan import Host, Plan, Setup
from pincers.apps.hosts.receipt import Receipt, read_receipt, receipt_path
from pincers.errors import PincersError
from pincers.installation import shell_line
from pincers.settings import Settings

_COMMAND_SECONDS = 120


@dataclass
class Change:
    path: Path
    old: str | None
    new: str | None
    """None deletes the file."""
    details: list[str] = field(default_factory=list)
    """The values that change. They never show what the file held, which may be secret."""
    command: list[str] | None = None
    """The host's own command, which makes this change instead."""

    def make(self) -> None:
        if self.command:
            _run(self.command)
        elif read_text(self.path) != self.old:
            raise PincersError("invalid_settings", f"{self.path} has just changed", "Run the command again.")
        elif self.new is None:
            self.path.unlink()
        else:
            write_text(self.path, self.new)


class Installation:
    """Pincers in one host, as the host's files have it now."""

    def __init__(self, host: Host, settings: Settings, *, removing: bool = False) -> None:
        path = host.settings_file(settings.environ)
        self._host, self._removing = host, removing
        self._file = SettingsFile(path, read_text(path))
        self._current = self._file.values()
        self.plan: Plan = host.plan(Setup(settings, path, self._current, removing))
        self.entry = value_at(self._current, self.plan.entry)
        self._receipt = read_receipt(path)

    def changes(self) -> list[Change]:
        changes = self._removal() if self._removing else self._additions()
        try:
            return [change for change in changes if change.old != change.new]
        except RecursionError:
            raise refusal(f"{self._file.path} is nested too deeply", "Correct the file.") from None

    def make(self, changes: list[Change]) -> None:
        for change in changes:
            check_writable(change.path)
        place = receipt_path(self._file.path)
        try:
            if changes and not self._removing:
                write_text(place, self._new_receipt(changes).text())
            for change in changes:
                change.make()
            if self._removing:
                place.unlink(missing_ok=True)
                self._remove_empty_folders()
        except OSError as error:
            message = f"cannot write {error.filename or self._file.path}: {error.strerror}"
            raise PincersError(
                "invalid_settings", message, "Put that right and run the command again."
            ) from None

    def _additions(self) -> Iterator[Change]:
        try:
            wanted = merging.with_plan(self._current, self.plan)
        except merging.ConflictError as conflict:
            raise refusal(f"in {self._file.path}, {conflict}", "Correct or remove that value.") from None
        # The settings come last, so that they never name a file which is not there.
        yield from (Change(path, read_text(path), text) for path, text in self.plan.files.items())
        yield self._settings_change(wanted)

    def _removal(self) -> Iterator[Change]:
        if self.entry is ABSENT and self._receipt is None:
            return
        receipt = self._receipt or Receipt(present=[()])
        wanted = merging.without_plan(self._current, self.plan, receipt)
        change = self._settings_change(wanted)
        is_bare = "".join((change.new or "").split()) in ("", "{}")
        if is_bare and () not in receipt.present and not self._file.path.is_symlink():
            change.new = None
        yield change
        yield from (Change(path, read_text(path), receipt.files.get(str(path))) for path in self.plan.files)

    def _settings_change(self, wanted: Table) -> Change:
        edits = list(edits_between(self._current, wanted))
        details = [
            f"{dotted(path)} is removed"
            if value is ABSENT
            else f"{dotted(path)} = {json.dumps(value, ensure_ascii=False, default=str)}"
            for path, value in edits
        ]
        file = self._file
        change = Change(file.path, file.text, file.rewritten(wanted) if edits else file.text, details)
        # The command cannot change an entry in place, and removing it first would risk the user's values.
        if self._host.own_command and self._removing == (self.entry is not ABSENT):
            name, *arguments = self._host.own_command(
                None if self._removing else value_at(wanted, self.plan.entry)
            )
            program = shutil.which(name)
            # cmd.exe, which runs the other two kinds, would take the JSON apart.
            if program and not program.lower().endswith((".cmd", ".bat")):
                change.command = [program, *arguments]
        return change

    def _new_receipt(self, changes: list[Change]) -> Receipt:
        receipt = self._receipt
        if receipt is None:
            receipt = Receipt(present=[()] if self._file.text is not None else [])
            merging.record(self._current, self.plan, receipt)
            replaced = (change for change in changes if change.path in self.plan.files)
            receipt.files = {str(change.path): change.old for change in replaced if change.old is not None}
        missing = {str(folder) for change in changes for folder in change.path.parents if not folder.exists()}
        receipt.folders = sorted({*receipt.folders, *missing})
        return receipt

    def _remove_empty_folders(self) -> None:
        folders = self._receipt.folders if self._receipt else [str(path.parent) for path in self.plan.files]
        for folder in sorted(folders, reverse=True):
            with contextlib.suppress(OSError):
                Path(folder).rmdir()


def _run(command: list[str]) -> None:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_COMMAND_SECONDS,
            check=False,
        )
        failure = (done.stderr or done.stdout or "no reason given").strip()[-500:] if done.returncode else ""
    except (OSError, subprocess.TimeoutExpired) as error:
        failure = str(error)
    if failure:
        hint = f"Check that `{shell_line([command[0], 'mcp', 'list'])}` works, and run this command again."
        raise PincersError("invalid_settings", f"the host's own command failed: {failure}", hint)
