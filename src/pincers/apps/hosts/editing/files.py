"""Reads a host's settings file, rewrites its text, and saves it in one step."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from pincers.apps.hosts.editing.edits import Table, edits_between
from pincers.errors import PincersError

_BOM = "\ufeff"
_MOST_BYTES = 64 * 2**20
_UNCHANGED = "Nothing was changed."


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    text: str | None
    """None when there is no such file."""

    def values(self) -> Table:
        syntax = self._syntax()
        try:
            values = syntax.parse((self.text or "").removeprefix(_BOM))
        except (ValueError, RecursionError) as error:
            cause = str(error).replace("<string>:", "line ")
            raise refusal(f"{self.path} is not valid {syntax.NAME}: {cause}", "Correct the file.") from None
        if not isinstance(values, dict):
            raise refusal(f"{self.path} does not hold an object of settings", "Correct the file.")
        return values

    def rewritten(self, wanted: Table) -> str:
        """The text with the `wanted` values. It is read back, so that a slip can never reach the disk."""
        syntax, original = self._syntax(), self.text or ""
        text, newline = original.removeprefix(_BOM), "\r\n" if "\r\n" in original else "\n"
        if has_only_cr := "\r" in text and "\n" not in text:
            text = text.replace("\r", "\n")
        edits = list(edits_between(self.values(), wanted))
        try:
            for edit in edits:
                text = syntax.apply(text, edit, newline)
            # In TOML, a table without a header of its own goes with its last member.
            correct = all(edit.value == {} for edit in edits_between(syntax.parse(text), wanted))
        except Exception:  # tomlkit raises many kinds on layouts that it cannot keep.
            correct = False
        if not correct:
            hint = "Look for a repeated key or a section that is split in two."
            raise refusal(f"{self.path} cannot be edited without changing other settings", hint)
        return _BOM * original.startswith(_BOM) + (text.replace("\n", "\r") if has_only_cr else text)

    def _syntax(self) -> ModuleType:
        if self.path.suffix == ".toml":
            from pincers.apps.hosts.editing import toml_text

            return toml_text
        from pincers.apps.hosts.editing import json_text

        return json_text


def refusal(message: str, hint: str) -> PincersError:
    return PincersError("invalid_settings", message, f"{_UNCHANGED} {hint}")


def read_text(path: Path) -> str | None:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise refusal(f"{path} is larger than {_MOST_BYTES >> 20} MB", "Check that it is the right file.")
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise refusal(f"cannot read {path}: {error.strerror}", "Check the file and its folder.") from None
    except UnicodeDecodeError:
        raise refusal(f"{path} is not UTF-8", "Save the file as UTF-8.") from None


def check_writable(path: Path) -> None:
    target = Path(os.path.realpath(path))
    folder = next(parent for parent in target.parents if parent.exists())
    if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise refusal(f"{path} cannot be written", "Check the permissions of the file and its folder.")


def write_text(path: Path, text: str) -> None:
    """A link stays a link, and the file keeps its owner and mode. A new file is for its owner alone."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(descriptor)
        if target.exists():
            shutil.copymode(target, draft)
            if hasattr(os, "chown") and os.geteuid() == 0:
                os.chown(draft, target.stat().st_uid, target.stat().st_gid)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
