import json
import re
import threading
from pathlib import Path

import pytest

import pincers
from pincers.integrations import cowagent
from tests.integrations.cowagent_host import BaseTool, ToolStage
from tests.support.pages import SENTENCE, article


class WebFetch(cowagent.WebFetch, BaseTool):
    pass


def code_of(outcome):
    assert outcome.status == "error"
    return json.loads(outcome.result)["code"]


@pytest.mark.parametrize("kind", [cowagent.WebFetch, WebFetch])
@pytest.mark.parametrize("method", ["execute", "execute_tool"])
def test_the_text_is_the_content(kind, method, url):
    tool = kind()
    tool.model, tool.context = object(), object()
    outcome = getattr(tool, method)({"url": url, "extract_mode": "markdown", "max_chars": 5000})
    assert outcome.status == "success"
    assert outcome.result["text"] == pincers.fetch(url, max_chars=5000).content
    shown = json.dumps(outcome.result, ensure_ascii=False)
    before, _, inside, after = re.fullmatch(
        r"(.*)<<<UNTRUSTED_WEB_CONTENT (\w+)>>>(.*)<<<END_\w+ \2>>>(.*)", shown
    ).groups()
    assert "nextOffset" in before and SENTENCE in inside and "crabs" not in before + after


def test_no_result_passes_the_size_at_which_the_host_cuts(server):
    facts = json.dumps({"@type": "Article", "description": "潮" * 60_000})
    url = server.add(
        "/", f'<script type="application/ld+json">{facts}</script>' + '<p>"A"\\ "crab".</p>' * 9000
    )
    result = WebFetch().execute({"url": url, "maxChars": 200_000}).result
    assert 45_000 < len(json.dumps(result, ensure_ascii=False)) <= 50_000
    assert result["nextOffset"] == len(result["text"])


def test_the_classes_describe_the_same_tools(painter):
    for kind, tool in zip((cowagent.WebFetch, cowagent.ImageGenerate), pincers.tools(), strict=True):
        expected = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        assert kind.get_json_schema() == expected


def test_the_host_keeps_its_stage_and_its_checks(url, server):
    tool = WebFetch()
    tool.allowed = False
    assert tool.stage is ToolStage.PRE_PROCESS
    assert tool.execute_tool({"url": url}) == "denied by the host" and not server.requests


def test_a_config_counts_when_assigned_later(url, tmp_path):
    tool = WebFetch({"max_chars": 300})
    assert len(tool.execute({"url": url}).result["text"]) <= 300
    tool.config = {"cwd": str(tmp_path), "memory_manager": object()}
    assert len(tool.execute({"url": url}).result["text"]) > 10_000
    tool.config = {"deny_hosts": ["127.0.0.1"]}
    assert code_of(tool.execute({"url": url})) == "blocked_address"


@pytest.mark.parametrize(
    ("config", "arguments", "code"),
    [
        (None, {}, "invalid_argument"),
        (None, None, "invalid_argument"),
        ({"deny_host": "a.test"}, {}, "invalid_settings"),
        ({"timeout_seconds": "soon"}, {}, "invalid_settings"),
        ({"fetch_enabled": False}, {}, "not_configured"),
    ],
)
def test_a_failure_is_a_result(config, arguments, code):
    assert code_of(WebFetch(config).execute_tool(arguments)) == code


def test_images_work_from_the_call_after_a_key_is_added(request, png):
    tool = cowagent.ImageGenerate()
    outcome = tool.execute({"prompt": "a crab"})
    assert code_of(outcome) == "not_configured" and "OPENAI_API_KEY" in outcome.result
    request.getfixturevalue("painter")
    assert Path(tool.execute({"prompt": "a crab"}).result["images"][0]["path"]).read_bytes() == png


@pytest.mark.parametrize("place", ["config", "attribute"])
def test_cwd_is_the_workspace(place, painter, png, tmp_path):
    (tmp_path / "cow").mkdir()
    for name in ("cow/inside.png", "outside.png"):
        (tmp_path / name).write_bytes(png)
    tool = cowagent.ImageGenerate({"cwd": str(tmp_path / "cow")} if place == "config" else None)
    tool.cwd = str(tmp_path / "cow") if place == "attribute" else None
    assert tool.execute({"prompt": "at night", "image": "inside.png"}).status == "success"
    assert code_of(tool.execute({"prompt": "at night", "image": "../outside.png"})) == "outside_workspace"


def test_chats_share_a_client_until_the_last_one_closes(server):
    before = set(threading.enumerate())

    def clients():
        return [thread for thread in set(threading.enumerate()) - before if thread.name == "pincers"]

    first, second = WebFetch({"cache_ttl_minutes": 0}), WebFetch({"cache_ttl_minutes": 0})
    arguments = {"url": server.add("/", article())}
    first.execute(arguments), second.execute(arguments)
    first.close()
    assert second.execute(arguments).status == "success"
    assert (server.connections, len(clients())) == (1, 1)
    second.close()
    assert clients() == []
    assert SENTENCE in first.execute(arguments).result["text"]
