"""Faults around the product, through the command, MCP and HTTP, each under a cap on memory."""

import asyncio
import json
import os
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from mcp import Client, StdioServerParameters

from tests.support.calls import COMMAND, command, mcp_json
from tests.support.hostile import HOSTILE
from tests.support.pages import article
from tests.support.server import Server
from tests.support.service import Service

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

MEMORY_CAP = (2**30, 2**30)


def capped(limit, values):
    return lambda: resource.setrlimit(limit, values)


@pytest.fixture
def faults(server, monkeypatch):
    """Each URL with the code that it must get. An honest page is among them, and must not suffer."""
    monkeypatch.setenv("PINCERS_RETRIES", "1")
    monkeypatch.setenv("PINCERS_TIMEOUT_SECONDS", "6")
    monkeypatch.setenv("PINCERS_MAX_RESPONSE_BYTES", "1000000")
    monkeypatch.setenv("PINCERS_ALLOW_HOSTS", "127.0.0.1")
    untrusted = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(untrusted)
    with Server(untrusted) as impostor:
        urls = {
            server.add(f"/{number}", handler): code for number, (handler, code) in enumerate(HOSTILE.values())
        }
        yield urls | {impostor.origin + "/": "tls", server.add("/honest", article()): None}


def test_a_hostile_server_through_the_command(faults):
    flags = ["--input", "-", "--per-host", len(faults)]
    done = command(
        "fetch", *flags, input="\n".join(faults), preexec_fn=capped(resource.RLIMIT_DATA, MEMORY_CAP)
    )
    assert {line["url"]: line.get("code") for line in map(json.loads, done.stdout.splitlines())} == faults
    assert "Traceback" not in done.stderr


@pytest.mark.anyio
async def test_a_hostile_server_through_mcp(faults):
    script = f'ulimit -d {MEMORY_CAP[0] // 1024} && exec "$0" mcp'
    server = StdioServerParameters(command="sh", args=["-c", script, *COMMAND], env=dict(os.environ))
    async with Client(server) as client:
        results = await asyncio.gather(*(client.call_tool("web_fetch", {"url": url}) for url in faults))
    codes = [mcp_json(result)["code"] if result.is_error else None for result in results]
    assert codes == list(faults.values())


def test_a_hostile_server_through_http(faults):
    with Service() as service, ThreadPoolExecutor(len(faults)) as callers:
        resource.prlimit(service.process.pid, resource.RLIMIT_DATA, MEMORY_CAP)
        assert [answer.json().get("code") for answer in callers.map(service.fetch, faults)] == list(
            faults.values()
        )
        assert "Traceback" not in service.log


@pytest.mark.parametrize("room", [0, 60_000])
def test_a_full_disk_fails_no_fetch(server, room):
    url = server.add("/", article(sections=200))
    full = capped(resource.RLIMIT_FSIZE, (room, room))
    done = command("fetch", url, preexec_fn=full, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == command("fetch", url).stdout


def test_a_home_that_cannot_be_written_fails_no_fetch(server):
    own = ("PINCERS_CONFIG", "PINCERS_CACHE_DIR", "XDG_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    done = command("fetch", server.add("/", article()), env=environment | {"HOME": "/proc"})
    assert (done.returncode, done.stderr, done.stdout[:13]) == (0, "", "# Shore crabs")
