import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

import pincers
from tests.integrations.frameworks import FRAMEWORKS
from tests.support.pages import SENTENCE

each_framework = pytest.mark.parametrize("name", FRAMEWORKS)


def tools(name, *settings):
    return importlib.import_module(f"pincers.integrations.{name}").tools(*settings)


def shown(name, calls, blocking=True):
    make_model, run = FRAMEWORKS[name]
    return json.loads(run(make_model(calls), tools(name), blocking))


@each_framework
@pytest.mark.parametrize("blocking", [True, False], ids=["blocking", "async"])
def test_an_agent_reads_and_goes_on_after_failures(name, blocking, url, server, forbidden):
    *failures, page = shown(
        name,
        [
            ("web_fetch", {"url": f"{server.origin}/absent"}),
            ("web_fetch", {"url": forbidden.add("/", "secret")}),
            ("web_fetch", {}),
            ("web_fetch", {"url": url, "maxChars": "many"}),
            ("web_fetch", {"url": url, "max_chars": "500", "query": None}),
        ],
        blocking,
    )
    codes = [json.loads(failure)["code"] for failure in failures]
    assert codes == ["http_status", "blocked_address", "invalid_argument", "invalid_argument"]
    assert forbidden.connections == 0
    assert "\n<<<UNTRUSTED_WEB_CONTENT" in page and SENTENCE in page and "offset=" in page


@each_framework
def test_an_agent_makes_an_image(name, painter, png):
    (made,) = shown(name, [("image_generate", {"prompt": "a crab"})])
    assert Path(json.loads(made)["images"][0]["path"]).read_bytes() == png
    assert len(painter.requests) == 1


@each_framework
def test_the_settings_choose_the_tools(name):
    assert [tool.name for tool in tools(name)] == ["web_fetch"]
    assert tools(name, pincers.Settings(fetch_enabled=False)) == []


def test_each_framework_offers_the_schema_unchanged():
    from langchain_core.utils.function_calling import convert_to_openai_tool

    (ours,) = pincers.tools()
    langchain = convert_to_openai_tool(tools("langchain")[0])["function"]
    agents, pydantic = tools("openai_agents")[0], tools("pydantic_ai")[0].tool_def
    assert langchain["description"] == agents.description == pydantic.description == ours.description
    assert langchain["parameters"] == agents.params_json_schema == ours.parameters
    assert pydantic.parameters_json_schema == ours.parameters


def test_langchain_gets_the_status_and_the_whole_result(url):
    (tool,) = tools("langchain")
    good, bad = (
        tool.invoke({"type": "tool_call", "id": "c", "args": {"url": each}}) for each in (url, "a b")
    )
    assert (good.status, good.artifact["title"], bad.status) == ("success", "Shore crabs", "error")


@pytest.mark.parametrize(
    ("name", "module", "package"),
    [
        ("langchain", "langchain_core.tools", "langchain"),
        ("openai_agents", "agents", "openai-agents"),
        ("pydantic_ai", "pydantic_ai", "pydantic-ai"),
    ],
)
def test_a_missing_framework_is_named(name, module, package, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(pincers.PincersError) as caught:
        tools(name)
    assert caught.value.code == "missing_extra" and f"pip install {package}`" in caught.value.hint


def test_importing_an_integration_imports_no_framework():
    code = (
        f"import sys; from pincers.integrations import cowagent, definitions, {', '.join(FRAMEWORKS)}; "
        "print(*{'langchain_core', 'agents', 'pydantic_ai', 'openai', 'agent', 'httpx2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
