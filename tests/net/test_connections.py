"""The guard at connect time, proxies, TLS and HTTP/2, over real sockets."""

import asyncio
import socket
import ssl
import time

import pytest
import trustme

import pincers
from tests.support.calls import failure, fetch
from tests.support.hostile import abort
from tests.support.network import FakeNetwork
from tests.support.pages import article
from tests.support.proxies import ProxyServer
from tests.support.server import Reply, Server, redirect
from tests.support.timing import with_enough_time

PUBLIC, PUBLIC_V6 = "93.184.216.34", "2606:2800:220:1::1"


def test_loopback_is_closed_by_default(forbidden):
    for host in ("127.0.0.1", "localhost", "a.localhost", "2130706433"):
        assert failure(f"http://{host}:{forbidden.port}/").code == "blocked_address"
    assert forbidden.connections == 0


def test_every_redirect_hop_is_checked(server, forbidden):
    server.add("/second", redirect(forbidden.origin))
    assert failure(server.add("/first", redirect("/second"))).code == "blocked_address"
    refresh = f'<meta http-equiv="refresh" content="0; url={forbidden.origin}">'
    assert failure(server.add("/refresh", refresh)).code == "blocked_address"
    assert failure(server.add("/file", redirect("file:///etc/passwd"))).code == "blocked_address"
    assert forbidden.connections == 0


@pytest.mark.parametrize("settings", [{"deny_hosts": "other.test"}, {"only_hosts": "site.test"}])
def test_host_lists_hold_on_redirects(server, settings):
    network = FakeNetwork({"site.test": [PUBLIC], "other.test": [PUBLIC]})
    server.add("/", redirect(f"http://other.test:{server.port}/there"))
    error = failure(f"http://site.test:{server.port}/", network=network, settings=settings)
    assert (error.code, network.looked_up) == ("blocked_address", ["site.test"])


def test_forbidden_answers_are_discarded_and_the_checked_one_is_dialled(server):
    server.add("/", article())
    answers = iter([["10.0.0.1", "fd00::1", PUBLIC], ["169.254.169.254"]])

    async def rebinding():
        return next(answers)

    network = FakeNetwork({"site.test": rebinding})
    assert fetch(f"http://site.test:{server.port}/", network=network).title == "Shore crabs"
    assert network.dialled == [PUBLIC]
    assert failure(f"http://site.test:{server.port}/b", network=network).code == "blocked_address"
    assert network.dialled == [PUBLIC]


@pytest.mark.parametrize("fault", ["hangs", "refuses"])
def test_a_broken_family_gives_way_to_the_other(server, fault):
    async def dead():
        await asyncio.sleep(60 if fault == "hangs" else 0)
        raise OSError("no route")

    server.add("/", article())
    network = FakeNetwork({"site.test": [PUBLIC_V6, "2606:2800::2", PUBLIC]}, dead={PUBLIC_V6: dead})
    assert fetch(f"http://site.test:{server.port}/", network=network).status == 200
    assert network.dialled[:2] == [PUBLIC_V6, PUBLIC]


def test_dns_failures_and_stalls_are_named():
    assert failure("http://nowhere.test/", network=FakeNetwork()).code == "dns"
    network = FakeNetwork({"slow.test": lambda: asyncio.sleep(60)})

    def stalls(seconds):
        error = failure("http://slow.test/", network=network, settings={"timeout_seconds": seconds})
        cause = f"timed out after {seconds:g} s while looking up slow.test"
        assert (error.code, error.error) == ("timeout", f"Failed to fetch URL: {cause}")

    with_enough_time(stalls, 0.25)


def test_a_closed_port_is_connect():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        authority = f"127.0.0.1:{unused.getsockname()[1]}"
        error = failure(f"http://{authority}/", settings={"allow_hosts": authority, "retries": 1})
    assert (error.code, error.retryable) == ("connect", True)
    assert "refused" in error.error


def test_international_names_and_paths(server):
    server.add("/%E8%B7%AF%E5%BE%84", article())
    fetch(f"http://例子.测试:{server.port}/路径", network=FakeNetwork({"xn--fsqu00a.xn--0zwm56d": [PUBLIC]}))
    assert server.requests[0].headers["Host"] == f"xn--fsqu00a.xn--0zwm56d:{server.port}"


def test_tls_is_verified_against_the_name(https_server, monkeypatch):
    url = https_server.add("/", article())
    network = FakeNetwork({"site.test": [PUBLIC], "other.test": [PUBLIC]})
    assert fetch(f"https://site.test:{https_server.port}/", network=network).status == 200
    assert failure(f"https://other.test:{https_server.port}/", network=network).code == "tls"
    monkeypatch.delenv("SSL_CERT_FILE")
    error = failure(url)
    assert (error.code, error.retryable) == ("tls", False)
    assert "SSL_CERT_FILE" in error.hint
    monkeypatch.setenv("SSL_CERT_FILE", "/no/such/file")
    assert failure(url).code == "invalid_settings"


def test_https_to_a_plain_port_is_tls(server):
    assert failure(f"https://{server.authority}/", settings={"retries": 1, "timeout_seconds": 3}).code in (
        "tls",
        "timeout",
    )


@pytest.mark.parametrize("secure", [False, True])
@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
def test_proxies_with_a_login(scheme, secure, tls, monkeypatch):
    with (
        Server(tls if secure else None) as site,
        ProxyServer(scheme, ("agent", "pass-word"), tls if scheme == "https" else None) as proxy,
    ):
        site.add("/", article())
        url = f"http{'s' * secure}://site.test:{site.port}/"
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert fetch(url, network=FakeNetwork()).title == "Shore crabs"
        assert proxy.asked == [("site.test", site.port)]
        error = failure(
            url, network=FakeNetwork(), fresh=True, settings={"proxy": proxy.url.replace("pass", "wrong")}
        )
        assert (error.code, error.retryable) == ("connect", False)
        assert "proxy" in error.error
        assert "wrong-word" not in str(error.to_dict())


@pytest.mark.parametrize(
    ("answers", "asked"),
    [
        ([PUBLIC], "site.test"),
        (["198.18.0.9"], "site.test"),
        ([PUBLIC, "2001::1"], "site.test"),
        (["10.0.0.1", PUBLIC], PUBLIC),
        (["243.185.187.39"], "site.test"),
        (["10.0.0.1"], None),
        (["10.0.0.1", "243.185.187.39"], None),
    ],
)
def test_what_the_proxy_is_asked_for(server, answers, asked):
    server.add("/", article())
    with ProxyServer() as proxy:
        options = {"network": FakeNetwork({"site.test": answers}), "settings": {"proxy": proxy.url}}
        if asked:
            fetch(f"http://site.test:{server.port}/", **options)
        else:
            assert failure(f"http://site.test:{server.port}/", **options).code == "blocked_address"
            assert failure(f"http://10.0.0.1:{server.port}/", **options).code == "blocked_address"
        assert proxy.asked == ([(asked, server.port)] if asked else [])


@pytest.mark.parametrize("bypass", ["site.test", ".test", "<local>, x.example,TEST", "*"])
def test_no_proxy(server, monkeypatch, bypass):
    server.add("/", article())
    with ProxyServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removeprefix("http://"))
        monkeypatch.setenv("NO_PROXY", bypass)
        fetch(f"http://site.test:{server.port}/", network=FakeNetwork({"site.test": [PUBLIC]}))
        assert (proxy.asked, len(server.requests)) == ([], 1)


def test_connections_are_reused_and_a_dead_one_costs_nothing(server):
    def answer_and_hang_up(request):
        request.socket.sendall(Reply(article()).encoded())

    with pincers.Client(pincers.Settings(retries=1)) as client:
        for path in ("/a", "/b"):
            client.fetch(server.add(path, article()))
        client.fetch(server.add("/c", answer_and_hang_up))
        assert server.connections == 1
        assert client.fetch(server.add("/d", article())).status == 200


@pytest.mark.anyio
async def test_http2_and_an_abandoned_stream(authority, tls, tmp_path):
    from hypercorn.asyncio import serve
    from hypercorn.config import Config

    versions = []

    async def app(scope, receive, send):
        if scope["type"] != "http":
            return
        versions.append(scope["http_version"])
        await send(
            {"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/plain")]}
        )
        for _ in range(int(scope["query_string"] or 0)):
            await send({"type": "http.response.body", "body": b"text " * 2000, "more_body": True})
        await send({"type": "http.response.body", "body": b"the end"})

    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "site.pem")
    listener = socket.create_server(("127.0.0.1", 0))
    host = f"127.0.0.1:{listener.getsockname()[1]}"
    config = Config.from_mapping(
        bind=[f"fd://{listener.detach()}"],
        certfile=str(tmp_path / "site.pem"),
        keyfile=str(tmp_path / "site.pem"),
        graceful_timeout=0.1,
    )
    stop = asyncio.Event()
    serving = asyncio.create_task(serve(app, config, shutdown_trigger=stop.wait))
    async with pincers.AsyncClient(pincers.Settings(allow_hosts=host, max_response_bytes=50_000)) as client:
        assert (await client.fetch(f"https://{host}/a")).content == "the end"
        with pytest.raises(pincers.PincersError, match="larger than"):
            await client.fetch(f"https://{host}/?40")
        assert (await client.fetch(f"https://{host}/b")).content == "the end"
    async with pincers.AsyncClient(pincers.Settings(allow_hosts=host)) as client:
        # More than one flow-control window.
        assert (await client.fetch(f"https://{host}/?1000", extract_mode="raw")).total_chars == 10_000_007
    stop.set()
    await asyncio.gather(serving, return_exceptions=True)
    assert versions == ["2"] * 4


def test_a_server_that_is_bad_at_http2_is_asked_again_over_http1(tls):
    tls.set_alpn_protocols(["h2", "http/1.1"])
    with Server(tls) as site:  # It offers HTTP/2 and cannot speak it.
        assert fetch(site.add("/", article()), settings={"allow_hosts": site.authority}).status == 200
        assert site.connections == 2


def test_an_older_servers_ciphers(authority, tls):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA).configure_cert(context)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers("AES256-GCM-SHA384")
    with Server(context) as site:
        assert fetch(site.add("/", article()), settings={"allow_hosts": site.authority}).status == 200


def test_a_whole_response_counts_even_if_a_reset_follows(server):
    def answer_and_reset(request):
        request.socket.sendall(Reply(article()).encoded())
        time.sleep(0.05)
        abort(request)

    assert fetch(server.add("/", answer_and_reset), settings={"retries": 1}).title == "Shore crabs"


def test_a_large_body_over_tls_inside_tls(tls):
    with Server(tls) as site, ProxyServer("https", tls=tls) as proxy:
        site.add("/", Reply("line\n" * 10**6, "text/plain"))
        page = fetch(f"https://site.test:{site.port}/", network=FakeNetwork(), settings={"proxy": proxy.url})
    assert page.total_chars == 5 * 10**6


def test_bytes_sent_before_the_handshake_never_pass_for_the_answer(tls):
    with Server(tls) as site, ProxyServer() as proxy:
        proxy.injected = Reply(article("Forged")).encoded()
        settings = {"proxy": proxy.url, "retries": 1}
        assert (
            failure(f"https://site.test:{site.port}/", network=FakeNetwork(), settings=settings).code == "tls"
        )
