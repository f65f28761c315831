"""The commands that fit the way this copy of Pincers was installed."""

import importlib.util
import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any


def extra_hint(extra: str) -> str:
    return f"The operator can add the {extra} extra with `{extra_command(extra)}`."


def extra_command(extra: str) -> str:
    """It never asks an index for Pincers itself, since the name there may be a stranger's."""
    from importlib.metadata import distribution

    installed = distribution("pincers")
    environment = Path(sys.prefix)
    origin = installed.read_text("direct_url.json")
    if origin and (receipt := environment / "uv-receipt.toml").is_file():
        return shell_line(_uv_tool_install(extra, json.loads(origin), receipt))
    lines = (line.partition(";") for line in installed.requires or [])
    packages = [package.strip() for package, _, marker in lines if re.search(rf"\b{extra}\b", marker)]
    if (environment / "pipx_metadata.json").is_file():
        return shell_line(["pipx", "inject", environment.name, *packages])
    if importlib.util.find_spec("pip") is None:  # uv makes its environments without pip.
        return shell_line(["uv", "pip", "install", "--python", sys.executable, *packages])
    return shell_line([sys.executable, "-m", "pip", "install", *packages])


def shell_line(words: list[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(word if re.fullmatch(r"[\w.:/\\-]+", word) else f'"{word}"' for word in words)


def _uv_tool_install(extra: str, origin: dict[str, Any], receipt: Path) -> list[str]:
    """uv builds a tool's environment anew from this one command, so it repeats what was asked for before."""
    import tomllib

    ours, *others = tomllib.loads(receipt.read_text("utf-8"))["tool"]["requirements"]
    source = re.sub(r"^(https?://)[^/]*@", r"\1", origin["url"])
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision")
        source = f"{vcs['vcs']}+{source}" + (f"@{revision}" if revision else "")
    extras = ",".join(sorted({extra, *ours.get("extras", [])}))
    words = ["uv", "tool", "install"]
    words += ["--editable"] if origin.get("dir_info", {}).get("editable") else []
    words.append(f"pincers[{extras}] @ {source}")
    for other in others:
        place = other.get("directory") or other.get("path") or other.get("url") or other.get("editable")
        place = f"git+{other['git'].partition('?')[0]}" if "git" in other else place
        words += ["--with", place or other["name"] + other.get("specifier", "")]
    return words
