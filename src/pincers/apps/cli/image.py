"""`pincers image`: prints the path of each image that it saves."""

import asyncio
import re
import sys
from typing import TYPE_CHECKING, Any

import click

from pincers.apps.cli import common
from pincers.client import AsyncClient
from pincers.errors import PincersError
from pincers.images.arguments import ImageArguments

if TYPE_CHECKING:
    from pincers.images.result import Generation, ProviderInfo


@click.command()
@click.argument("prompt", required=False)
@click.option("--image", multiple=True, help="A reference: a path, URL or data URI. May be repeated.")
@common.flags(ImageArguments, skip=("prompt", "image"))
@click.option("--list", "listing", is_flag=True, help="Show the providers and what each can do.")
@common.json_flag
def image(prompt: str | None, image: tuple[str, ...], listing: bool, as_json: bool, **arguments: Any) -> None:
    """Generate images from PROMPT, or edit the references, and save them in this folder."""
    if listing or (arguments["action"] or "").lower() == "list":
        _list_providers(as_json)
        return
    arguments["images"] = [*image, *arguments["images"]]

    async def generate(client: AsyncClient) -> "Generation":
        try:
            with common.showing_progress():
                return await client.generate_image(prompt or "", **arguments)
        except asyncio.CancelledError as interruption:
            await _wind_down(getattr(interruption, "__notes__", []))
            raise
        except PincersError as error:
            raise error if as_json else _with_leads(error) from None

    made = common.run(generate, as_json)
    if as_json:
        common.print_json(made.to_dict())
    else:
        common.write("".join(f"{each.path}\n" for each in made.images))
        for label, notes in (("Adjusted", made.adjustments), ("Warning", made.warnings)):
            for note in notes:
                common.say(f"{label}: {note}")
        for lead in _leads(made.attempts):
            common.say(lead)


async def _wind_down(notes: list[str]) -> None:
    """After Ctrl-C. Only a person at a terminal is kept waiting, since only they can press it again."""
    for note in notes:
        common.say(note)
    if sys.stderr.isatty() and not all(note.startswith("Saved") for note in notes):
        from pincers.images.jobs.attempt import settle

        common.say("Waiting for what is already paid for. Press Ctrl-C again to give it up.")
        await settle()


def _with_leads(error: PincersError) -> PincersError:
    attempts = error.details.get("attempts", [])
    tried = [f"Tried {each['provider']}/{each['model']}: {each['error']}" for each in attempts]
    error.hint = "\n".join([error.hint, *(tried if len(tried) > 1 else []), *_leads(attempts)])
    return error


def _leads(attempts: list[dict[str, Any]]) -> list[str]:
    """What a person needs to get hold of an image that was paid for."""
    names = ("imageUrl", "jobId", "requestId", "keptFile", "reply")
    return list(dict.fromkeys(f"{name}: {each[name]}" for each in attempts for name in names if name in each))


def _list_providers(as_json: bool) -> None:
    listed = common.run(AsyncClient.list_image_providers, as_json)
    if as_json:
        common.print_json(listed.to_dict())
        return
    common.write("\n".join(map(_described, listed.providers)))
    for warning in listed.warnings:
        common.say(f"Warning: {warning}")


def _described(provider: "ProviderInfo") -> str:
    needs = f"set {' or '.join(provider.auth_env_vars)}" if provider.auth_env_vars else "not set up"
    state = provider.problem or (f"ready, at {provider.host}" if provider.configured else needs)
    lines = [f"{provider.id}: {state}"]
    for model in dict.fromkeys(filter(None, [provider.default_model, *provider.models])):
        lines.append(f"  {model}{' (default)' if model == provider.default_model else ''}")
        if abilities := provider.abilities.get(model):
            lines.append(f"    {'; '.join(map(_ability, abilities.items()))}")
    return "".join(f"{line}\n" for line in lines)


def _ability(item: tuple[str, Any]) -> str:
    name, value = item
    words = re.sub("[A-Z]", lambda capital: f" {capital[0].lower()}", name)
    return words if value is True else f"{words} {' '.join(value) if isinstance(value, list) else value}"
