"""The tools for the OpenAI Agents SDK."""

from typing import TYPE_CHECKING

from pincers import toolkit
from pincers.integrations._imports import importing
from pincers.settings import Settings

if TYPE_CHECKING:
    import agents

    from pincers.images.inputs.files import FileAccess


def tools(settings: Settings | None = None, *, files: "FileAccess | None" = None) -> "list[agents.Tool]":
    """`pincers.tools()` for the OpenAI Agents SDK."""
    return [_adapt(tool) for tool in toolkit.tools(settings, files=files)]


def _adapt(tool: toolkit.Tool) -> "agents.Tool":
    with importing("openai-agents"):
        from agents import FunctionTool

    async def invoke(context: object, arguments: str) -> str:
        return tool.present(await tool.acall(arguments))

    # Strict mode would make the model write out every optional argument in every call.
    return FunctionTool(tool.name, tool.description, tool.parameters, invoke, strict_json_schema=False)
