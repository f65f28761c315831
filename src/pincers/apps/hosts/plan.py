"""What it takes to put Pincers into one host."""

import json
import math
import sys
import sysconfig
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pincers.apps.hosts.editing.edits import KeyPath, Table
from pincers.installation import shell_line
from pincers.settings import Settings

_HERE = Path(__file__).parent
_SPARE_SECONDS = 60


@dataclass
class Plan:
    entry: KeyPath
    """Where Pincers stands in the host's settings. All that is under it goes with Pincers."""
    required: Table
    """Values in the entry."""
    defaults: Table = field(default_factory=dict)
    """Values in the entry that give way to the user's own. Lists and tables are joined with theirs."""
    shared: dict[KeyPath, Any] = field(default_factory=dict)
    """Values outside the entry, which are put back on removal."""
    listed: dict[KeyPath, str] = field(default_factory=dict)
    """Items for lists outside the entry."""
    files: dict[Path, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Setup(NamedTuple):
    """What a plan is made from."""

    settings: Settings
    file: Path
    current: Table
    """What that file of the host's holds now."""
    removing: bool = False

    @property
    def server(self) -> Table:
        program, *arguments = own_command()
        return {"command": program, "args": [*arguments, "mcp"]}

    @property
    def call_seconds(self) -> int:
        """Longer than any call, so that Pincers' own deadline, with its clear error, comes first."""
        settings = self.settings
        return math.ceil(max(settings.timeout_seconds, settings.image_timeout_seconds)) + _SPARE_SECONDS


class Host(NamedTuple):
    title: str
    settings_file: Callable[[Mapping[str, str]], Path]
    plan: Callable[[Setup], Plan]
    own_command: Callable[[Table | None], list[str]] | None = None
    """The host's command that adds the given entry, or that removes ours."""


def own_command() -> list[str]:
    """Absolute, since a host seldom has the user's PATH."""
    script = Path(sysconfig.get_path("scripts"), "pincers.exe" if sys.platform == "win32" else "pincers")
    # -P keeps the files of whatever project the host has open from being imported.
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "pincers"]


def skill_files(skills: Path) -> dict[Path, str]:
    folder = skills / "pincers"
    if folder.is_symlink():
        return {}  # The user keeps it up to date from a clone.
    # A wheel holds the skill here, and an editable install has it in the clone.
    source = (
        _HERE / "SKILL.md" if (_HERE / "SKILL.md").exists() else _HERE.parents[3] / "skills/pincers/SKILL.md"
    )
    place = (
        "If you have Pincers' `web_fetch` and `image_generate` tools, use them for single URLs and images.\n"
        f"If `pincers` is not on the PATH, run it as `{shell_line(own_command())}`.\n"
    )
    return {
        folder / "SKILL.md": source.read_text("utf-8").replace("# Pincers\n\n", f"# Pincers\n\n{place}\n", 1)
    }


def plugin_files(folder: Path, setup: Setup) -> dict[Path, str]:
    """OpenClaw wants a tool's definition before any call, so it is stored beside the plugin."""
    from pincers.web.arguments import DESCRIPTION, FetchArguments

    names = ("index.js", "server.js", "openclaw.plugin.json", "package.json")
    files = {folder / name: (_HERE / "openclaw_plugin" / name).read_text("utf-8") for name in names}
    tool = {"name": "web_fetch", "description": DESCRIPTION, "parameters": FetchArguments.schema()}
    facts = setup.server | {"timeoutMs": 1000 * setup.call_seconds, "tool": tool}
    return files | {folder / "pincers.json": json.dumps(facts, indent=2) + "\n"}
