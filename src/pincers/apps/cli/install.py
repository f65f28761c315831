"""`pincers install`."""

import click

from pincers.apps.cli import common
from pincers.apps.hosts.changes import Change, Installation
from pincers.apps.hosts.known import HOSTS
from pincers.installation import shell_line
from pincers.settings import Settings


@click.command(epilog=f"HOST is one of: {', '.join(HOSTS)}.")
@click.argument("name", metavar="HOST", type=click.Choice(list(HOSTS), case_sensitive=False))
@click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
@click.option("--remove", is_flag=True, help="Take Pincers out again.")
def install(name: str, dry_run: bool, remove: bool) -> None:
    """Add the tools and the skill to an agent host, for this user. No secret is copied."""
    host = HOSTS[name]
    with common.failing():
        installation = Installation(host, Settings(), removing=remove)
        changes = installation.changes()
        if not dry_run:
            installation.make(changes)
    lines = [line for change in changes for line in _described(change, dry_run)]
    if not changes:
        lines.append(f"Pincers is {'not' if remove else 'already'} in {host.title}. Nothing was changed.")
    elif not dry_run:
        lines.append(
            f"Pincers is {'out of' if remove else 'in'} {host.title}. Restart {host.title} if it is running."
        )
    if not remove:
        lines += installation.plan.notes
    common.write("\n".join(lines) + "\n")


def _described(change: Change, dry_run: bool) -> list[str]:
    verb, done = ("create", "Created") if change.old is None else ("change", "Changed")
    verb, done = ("delete", "Deleted") if change.new is None else (verb, done)
    if not dry_run:
        return [f"{done} {change.path}"]
    how = f", by running {shell_line(change.command)}" if change.command else ""
    return [f"Would {verb} {change.path}{how}", *(f"  {detail}" for detail in change.details)]
