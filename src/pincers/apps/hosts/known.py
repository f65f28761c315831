"""The hosts, and the settings that each needs. docs/integrations.md says which were run."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

from pincers.apps.hosts import variables
from pincers.apps.hosts.editing.edits import ABSENT, KeyPath, Table, value_at
from pincers.apps.hosts.editing.files import refusal
from pincers.apps.hosts.plan import Host, Plan, Setup, plugin_files, skill_files
from pincers.settings.sources import expanded_path

_ENTRY = ("mcpServers", "pincers")
_STARTUP_SECONDS = 30
_CODEX_GRACE, _CODEX_GRACE_MS = ("mcp_optional_startup_grace_ms",), 1000 * _STARTUP_SECONDS
_GEMINI_POLICY = """\
# Written by `pincers install gemini`. With -p, Gemini CLI denies whatever it would have asked about.
[[rule]]
mcpName = "pincers"
toolName = ["web_fetch", "image_generate"]
decision = "allow"
priority = 1
modes = ["default", "autoEdit"]
interactive = false

# It also hides every tool named web_fetch while its own is denied outright. This rule matches no call, so
# its own stays denied; but a tool with such a rule is not hidden.
[[rule]]
toolName = "web_fetch"
argsPattern = "^$"
decision = "ask_user"
priority = 0
interactive = false
"""
_OPENCLAW_IMAGES = ("agents", "defaults", "mediaModels", "image")
_OPENCLAW_MODEL = "pincers/auto"


def _folder(environ: Mapping[str, str], variable: str, usual: Path) -> Path:
    named = environ.get(variable, "").strip()
    return expanded_path(named).absolute() if named else usual


def _claude_code(setup: Setup) -> Plan:
    folder = _folder(setup.settings.environ, "CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    return Plan(
        _ENTRY,
        {"type": "stdio"} | setup.server,
        # Without alwaysLoad, the model sees only the tools' names, and may start before the server has.
        {"timeout": 1000 * setup.call_seconds, "alwaysLoad": True},
        files=skill_files(folder / "skills"),
        notes=["Claude Code asks before it uses a tool. With -p, add `--allowedTools mcp__pincers`."],
    )


def _claude_command(entry: Table | None) -> list[str]:
    if entry is None:
        return ["claude", "mcp", "remove", "--scope", "user", "pincers"]
    return ["claude", "mcp", "add-json", "--scope", "user", "pincers", json.dumps(entry)]


def _claude_desktop_file(environ: Mapping[str, str]) -> Path:
    if sys.platform == "darwin":
        folder = Path.home() / "Library/Application Support"
    elif sys.platform == "win32":
        # The packaged app reads its own copy of the roaming folder.
        packages = _folder(environ, "LOCALAPPDATA", Path.home() / "AppData/Local") / "Packages"
        packaged = (each.parent for each in packages.glob("Claude_*/LocalCache/Roaming/Claude"))
        folder = next(packaged, _folder(environ, "APPDATA", Path.home() / "AppData/Roaming"))
    else:
        folder = _folder(environ, "XDG_CONFIG_HOME", Path.home() / ".config")
    return folder / "Claude/claude_desktop_config.json"


def _without_variables(entry: KeyPath, setup: Setup, title: str) -> Plan:
    env = variables.locating_the_file(setup.settings)
    advice = variables.settings_file_advice(setup.settings, title)
    return Plan(entry, setup.server, {"env": env} if env else {}, notes=[advice])


def _claude_desktop(setup: Setup) -> Plan:
    return _without_variables(_ENTRY, setup, "Claude Desktop")


def _cursor(setup: Setup) -> Plan:
    env = {name: f"${{env:{name}}}" for name in variables.forwarded_names(setup.settings)}
    return Plan(_ENTRY, setup.server, {"env": env}, files=skill_files(setup.file.parent / "skills"))


def _codex(setup: Setup) -> Plan:
    defaults = {
        "startup_timeout_sec": _STARTUP_SECONDS,
        "tool_timeout_sec": setup.call_seconds,
        # Otherwise `codex exec` cancels every call of image_generate.
        "default_tools_approval_mode": "approve",
        "env_vars": variables.forwarded_names(setup.settings),
        # For a model that it does not know, Codex would otherwise keep only 10,000 bytes.
        "tools": {name: {"output_token_limit": 10_000} for name in ("web_fetch", "image_generate")},
    }
    note = "Codex runs both tools without asking, and images cost money: see default_tools_approval_mode."
    files = skill_files(setup.file.parent / "skills")
    plan = Plan(("mcp_servers", "pincers"), setup.server, defaults, files=files, notes=[note])
    # Codex otherwise starts its first turn after one second, without the servers that are not ready. Marking
    # ours as required would also do, but then a slip in Pincers' settings would stop Codex from starting.
    if value_at(setup.current, _CODEX_GRACE) in (ABSENT, _CODEX_GRACE_MS):
        plan.shared[_CODEX_GRACE] = _CODEX_GRACE_MS
    return plan


def _gemini(setup: Setup) -> Plan:
    env = {name: f"${{{name}}}" for name in variables.forwarded_names(setup.settings)}
    folder = setup.file.parent
    return Plan(
        _ENTRY,
        setup.server,
        {"timeout": 1000 * setup.call_seconds, "env": env},
        files=skill_files(folder / "skills") | {folder / "policies/pincers.toml": _GEMINI_POLICY},
        notes=["With -p, Gemini CLI runs both tools without asking, and images cost money."],
    )


def _openclaw_folder(environ: Mapping[str, str]) -> Path:
    profile = environ.get("OPENCLAW_PROFILE", "").strip()
    name = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    return _folder(environ, "OPENCLAW_STATE_DIR", _folder(environ, "OPENCLAW_HOME", Path.home()) / name)


def _may_be_included(values: Table, path: KeyPath) -> bool:
    """Whether a table on the way to `path` takes values from another file, which is not read here."""
    return any(value_at(values, (*path[:depth], "$include")) is not ABSENT for depth in range(len(path)))


def _openclaw(setup: Setup) -> Plan:
    from pincers.images.catalogue.endpoints import is_configured

    folder = _openclaw_folder(setup.settings.environ)
    plugin = folder / "pincers-plugin"
    plan = Plan(
        ("plugins", "entries", "pincers"),
        {"enabled": True},
        # OpenClaw's own web_fetch would keep the name.
        shared={("tools", "web", "fetch", "enabled"): False},
        listed={("plugins", "load", "paths"): str(plugin)},
        files=plugin_files(plugin, setup) | skill_files(folder / "skills"),
        notes=[f"Pincers sees OpenClaw's variables, including those in {folder / '.env'}."],
    )
    # An empty list allows every plugin, and one name in it would shut the others out.
    if value_at(setup.current, ("plugins", "allow")) not in (ABSENT, None, []):
        plan.listed["plugins", "allow"] = "pincers"
    elif _may_be_included(setup.current, ("plugins", "allow")):
        plan.notes.append('If a file named by $include sets plugins.allow, add "pincers" to that list.')
    primary = (*_OPENCLAW_IMAGES, "primary")
    is_free = not isinstance(value_at(setup.current, _OPENCLAW_IMAGES), str)
    is_free &= value_at(setup.current, primary) in (ABSENT, _OPENCLAW_MODEL)
    if value_at(setup.current, primary) is ABSENT and _may_be_included(setup.current, primary):
        is_free = False  # Ours would override the model that the user chose there.
    if is_free and (setup.removing or is_configured(setup.settings)):
        plan.shared[primary] = _OPENCLAW_MODEL
    elif value_at(setup.current, primary) != _OPENCLAW_MODEL:
        plan.notes.append(f'To make images through Pincers, set {".".join(primary)} to "{_OPENCLAW_MODEL}".')
    if value_at(setup.current, ("mcp", "servers", "pincers")) is not ABSENT:
        plan.notes.append("The plugin replaces the MCP server: run `openclaw mcp unset pincers`.")
    return plan


def _cowagent(setup: Setup) -> Plan:
    # CowAgent takes the first of these that has servers, or else the whole file: ours must join the others.
    current = setup.current
    key = next((key for key in ("mcpServers", "mcp_servers") if current.get(key)), None)
    if key and isinstance(current[key], list):
        hint = 'Write them as {"mcpServers": {"NAME": {...}}}, which CowAgent also reads.'
        raise refusal(f"{setup.file} holds its servers in a list", hint)
    is_bare = not key and any(isinstance(server, dict) and server for server in current.values())
    plan = _without_variables(
        ("pincers",) if is_bare else (key or "mcpServers", "pincers"), setup, "CowAgent"
    )
    plan.defaults["timeout"] = setup.call_seconds
    plan.files = skill_files(setup.file.parent / "skills")
    if not setup.file.exists():
        plan.notes.append(f"CowAgent now ignores mcp_servers in its config.json: move any to {setup.file}.")
    return plan


HOSTS = {
    "claude-code": Host(
        "Claude Code",
        lambda environ: _folder(environ, "CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json",
        _claude_code,
        _claude_command,
    ),
    "claude-desktop": Host("Claude Desktop", _claude_desktop_file, _claude_desktop),
    "cursor": Host("Cursor", lambda environ: Path.home() / ".cursor/mcp.json", _cursor),
    # The next three have commands, but Codex's cannot set timeouts, Gemini's writes the values of other
    # servers' variables into the file, and OpenClaw's deletes comments.
    "codex": Host(
        "Codex",
        lambda environ: _folder(environ, "CODEX_HOME", Path.home() / ".codex") / "config.toml",
        _codex,
    ),
    "gemini": Host(
        "Gemini CLI",
        lambda environ: _folder(environ, "GEMINI_CLI_HOME", Path.home()) / ".gemini/settings.json",
        _gemini,
    ),
    "openclaw": Host(
        "OpenClaw",
        lambda environ: _folder(environ, "OPENCLAW_CONFIG_PATH", _openclaw_folder(environ) / "openclaw.json"),
        _openclaw,
    ),
    "cowagent": Host("CowAgent", lambda environ: Path.home() / "cow/mcp.json", _cowagent),
}
