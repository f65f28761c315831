"""Finds the Chromium, Chrome or Edge that the user has, without starting it or importing Playwright."""

import importlib.util
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from pincers.errors import Code, PincersError
from pincers.installation import extra_hint
from pincers.settings import Settings

_COMMANDS = (
    "chromium",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "msedge",
    "chromium-browser",  # Last, since on Ubuntu it may only tell how to install the browser.
)
# An MCP client may start its server with next to nothing on the PATH.
_LINUX_FOLDERS = ("/usr/bin", "/snap/bin", "/opt/google/chrome")
_MAC_NAMES = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_ROOTS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_WINDOWS_FOLDERS = ("Program Files", "Program Files (x86)")
_WINDOWS_FILES = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


class Availability(NamedTuple):
    """The browser's executable, or else why pages cannot be rendered and what the operator can do."""

    path: Path | None
    reason: str = ""
    remedy: str = ""
    code: Code = "missing_extra"

    def require(self) -> Path:
        if self.path is None:
            raise PincersError(self.code, self.reason, self.remedy)
        return self.path


def availability(settings: Settings) -> Availability:
    if not settings.browser_enabled:
        reason = "the browser is off: browser_enabled is false"
        return Availability(None, reason, "The operator can set browser_enabled to true.", "invalid_settings")
    if importlib.util.find_spec("playwright") is None:
        remedy = f"{extra_hint('browser')} It uses an installed Chromium, Chrome or Edge."
        return Availability(None, "the browser extra is not installed", remedy)
    places = [settings.browser_path] if settings.browser_path else _usual_places(settings.environ)
    for place in places:
        if found := shutil.which(str(place), path=settings.environ.get("PATH", "")):
            return Availability(Path(found))
    if settings.browser_path:
        reason = f"browser_path ({settings.browser_path}) is not a program"
        remedy = "The operator can point browser_path at the executable of Chromium, Chrome or Edge."
        return Availability(None, reason, remedy, "invalid_settings")
    remedy = "The operator can install one (on Debian: apt install chromium), or set browser_path."
    return Availability(None, "no Chromium, Chrome or Edge was found", remedy)


def _usual_places(environ: Mapping[str, str]) -> Iterator[str | Path]:
    if sys.platform == "win32":
        # Not the PATH: Windows would look in the working directory first.
        roots = [environ[name] for name in _WINDOWS_ROOTS if name in environ]
        # An MCP client passes on only a few variables, and not the one that names Edge's folder.
        roots += [f"{environ.get('SYSTEMDRIVE', 'C:')}/{folder}" for folder in _WINDOWS_FOLDERS]
        yield from (Path(root, file) for file in _WINDOWS_FILES for root in roots)
    elif sys.platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        yield from (folder / f"{name}.app/Contents/MacOS/{name}" for name in _MAC_NAMES for folder in folders)
        yield from _COMMANDS
    else:
        yield from _COMMANDS
        yield from (Path(folder, command) for command in _COMMANDS for folder in _LINUX_FOLDERS)
