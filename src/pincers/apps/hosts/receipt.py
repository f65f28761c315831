"""What a host's files held before Pincers was installed, so that removing it puts that back."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import msgspec
import platformdirs

from pincers.apps.hosts.editing.edits import KeyPath
from pincers.apps.hosts.editing.files import read_text


class Receipt(msgspec.Struct):
    format: Literal[1] = 1
    present: list[KeyPath] = []
    """The tables, lists and list items on our paths that were there already. An empty path is the file."""
    replaced: list[tuple[KeyPath, Any]] = []
    """Switches outside our entry, and tables or lists that were null, with the values that they had."""
    files: dict[str, str] = {}
    """The user's own files that ours replaced, such as an edited skill."""
    folders: list[str] = []
    """The folders that were made."""

    def text(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"


def receipt_path(settings_file: Path) -> Path:
    digest = hashlib.sha256(bytes(settings_file)).hexdigest()[:16]
    return platformdirs.user_data_path("pincers", appauthor=False) / "hosts" / f"{digest}.json"


def read_receipt(settings_file: Path) -> Receipt | None:
    try:
        return msgspec.json.decode(read_text(receipt_path(settings_file)) or "", type=Receipt)
    except msgspec.DecodeError:
        return None  # Removal then takes out whatever is plainly ours.
