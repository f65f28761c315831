"""The tools for LangChain and LangGraph."""

from typing import TYPE_CHECKING, Any

from pincers import toolkit
from pincers.integrations._imports import importing
from pincers.settings import Settings

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

    from pincers.images.inputs.files import FileAccess


def tools(settings: Settings | None = None, *, files: "FileAccess | None" = None) -> "list[BaseTool]":
    """`pincers.tools()` for LangChain. A tool message's `artifact` is the whole result."""
    return [_adapt(tool) for tool in toolkit.tools(settings, files=files)]


def _adapt(tool: toolkit.Tool) -> "BaseTool":
    with importing("langchain"):
        from langchain_core.tools import StructuredTool, ToolException

    def answer(result: toolkit.Json) -> tuple[str, toolkit.Json]:
        if "error" in result:
            # With handle_tool_error, this becomes a message whose status is "error".
            raise ToolException(tool.present(result))
        return tool.present(result), result

    async def acall(**arguments: Any) -> tuple[str, toolkit.Json]:
        return answer(await tool.acall(arguments))

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.parameters,
        func=lambda **arguments: answer(tool.call(arguments)),
        coroutine=acall,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )
