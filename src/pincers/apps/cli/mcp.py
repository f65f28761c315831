"""`pincers mcp`."""

import asyncio
import contextlib
import gc
from collections.abc import Iterator

import click

from pincers.apps.cli import common
from pincers.apps.hosts.variables import drop_unfilled
from pincers.settings import Settings


@click.command()
def mcp() -> None:
    """Serve the tools over MCP on standard input and output."""
    drop_unfilled()
    with common.failing():
        settings = Settings()
        with _importing_quickly():
            from pincers.apps.mcp import serve_stdio
        asyncio.run(serve_stdio(settings))


@contextlib.contextmanager
def _importing_quickly() -> Iterator[None]:
    """A host may not wait for us, and the SDK defines some 600 models, of which a session uses a dozen."""
    gc.disable()
    import pydantic

    pydantic.BaseModel.model_config["defer_build"] = True  # Each validator is then built on first use.
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
