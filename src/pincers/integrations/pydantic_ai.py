"""The tools for Pydantic AI."""

from typing import TYPE_CHECKING, Any

from pincers import toolkit
from pincers.integrations._imports import importing
from pincers.settings import Settings

if TYPE_CHECKING:
    from pydantic_ai import Tool

    from pincers.images.inputs.files import FileAccess


def tools(settings: Settings | None = None, *, files: "FileAccess | None" = None) -> "list[Tool[Any]]":
    """`pincers.tools()` for Pydantic AI."""
    return [_adapt(tool) for tool in toolkit.tools(settings, files=files)]


def _adapt(tool: toolkit.Tool) -> "Tool[Any]":
    with importing("pydantic-ai"):
        from pydantic_ai import Tool

    # An error is returned too: ModelRetry would invite another try at a refusal, and then end the run.
    async def call(**arguments: Any) -> str:
        return tool.present(await tool.acall(arguments))

    return Tool.from_schema(call, tool.name, tool.description, tool.parameters)
