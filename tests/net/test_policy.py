"""The address rules, as pure functions."""

from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincers import PincersError, Settings
from pincers.net.policy.addresses import classify
from pincers.net.policy.rules import Policy
from pincers.url import parse_url

REASONS = {
    None: "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 172.15.255.255"
    " 172.32.0.0 192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255 2606:4700::1111"
    " 2001:4860:4860::8888 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::",
    "loopback": "127.0.0.1 127.255.255.255 0.0.0.0 0.1.2.3 ::1 :: ::ffff:127.0.0.1 ::127.0.0.1"
    " 64:ff9b::7f00:1 2002:7f00:1:: ::ffff:0:7f00:1",
    "private": "10.0.0.0 172.16.0.0 172.31.255.255 192.168.1.1 fd12::1 fec0::1 64:ff9b:1::1 ::ffff:10.0.0.1",
    "link-local": "169.254.1.1 fe80::1",
    "cloud metadata": "169.254.169.254 100.100.100.200 168.63.129.16 fd00:ec2::254 64:ff9b::a9fe:a9fe",
    "carrier-grade NAT": "100.64.0.0 100.127.255.255",
    "multicast": "224.0.0.1 239.255.255.255 ff02::1",
    "fake-IP": "198.18.0.0 198.19.255.255 fdfe:dcba:9876::4 2001:2::1 fc00::5",
    "reserved": "240.0.0.1 255.255.255.255 192.0.2.1 203.0.113.9 2001:db8::1 2001::1 100::1 5f00::1",
}


@pytest.mark.parametrize("reason", REASONS)
def test_each_range_and_its_neighbours(reason):
    addresses = REASONS[reason].split()
    assert {each: classify(ip_address(each)) for each in addresses} == dict.fromkeys(addresses, reason)


def refusal(url, answers=(), **settings):
    policy, parsed = Policy(Settings(**settings)), parse_url(url)
    try:
        policy.check_host(parsed.host, parsed.port)
        if answers:
            policy.permitted(parsed.host, parsed.port, [ip_address(answer) for answer in answers])
    except PincersError as error:
        assert error.code == "blocked_address"
        assert not error.retryable
        return error
    return None


@pytest.mark.parametrize(
    "host",
    [
        *("2130706433", "0x7f000001", "0x7f.1", "0177.0.0.1", "127.1", "127.0.0.1.", "0", "%31%32%37.0.0.1"),
        *("[::1]", "[::ffff:7f00:1]", "[0:0:0:0:0:ffff:127.0.0.1]", "[64:ff9b::127.0.0.1]", "①②⑦。0。0。1"),
        *("example.com@127.0.0.1", "127.0.0.1\\@example.com", "127.0.0.1#@example.com", "127.0.\t0.1"),
    ],
)
def test_every_spelling_of_loopback_is_refused(host):
    assert "loopback" in refusal(f"http://{host}/").error


@given(st.integers(0, 2**32 - 1))
def test_spelling_never_changes_the_verdict(number):
    address = IPv4Address(number)
    a, b, c, d = address.packed
    carriers = [IPv6Address(int(IPv6Address(prefix)) + number) for prefix in ("::ffff:0:0", "64:ff9b::")]
    spellings = [
        number,
        hex(number),
        f"0{a:o}.{b}.{c * 256 + d}",
        f"{address}.",
        *(f"[{each}]" for each in carriers),
    ]
    assert {refusal(f"http://{each}/") is None for each in spellings} == {classify(address) is None}


@pytest.mark.parametrize(
    ("allowed", "url", "answer", "opens"),
    [
        ("wiki.corp", "http://WIKI.corp./", "10.0.0.5", True),
        ("wiki.corp", "http://a.wiki.corp/", "10.0.0.5", False),
        ("wiki.corp", "http://10.0.0.5/", "10.0.0.5", False),
        ("wiki.corp:8080", "http://wiki.corp:8080/", "10.0.0.5", True),
        ("wiki.corp:8080", "http://wiki.corp/", "10.0.0.5", False),
        ("*.corp.example", "http://a.b.corp.example/", "10.0.0.5", True),
        ("*.corp.example", "http://evilcorp.example/", "10.0.0.5", False),
        ("*.corp.example", "http://a.corp.example/", "169.254.169.254", False),
        ("10.0.0.0/24", "http://any.example/", "10.0.0.5", True),
        ("10.0.0.0/24", "http://10.0.1.5/", "10.0.1.5", False),
        ("[::1]:81", "http://[::1]:81/", "::1", True),
        ("::1", "http://[::1]:81/", "::1", True),
        ("例子.测试", "http://xn--fsqu00a.xn--0zwm56d/", "10.0.0.5", True),
    ],
)
def test_allow_hosts_opens_exactly_what_it_names(allowed, url, answer, opens):
    assert (refusal(url, [answer], allow_hosts=allowed) is None) == opens


def test_deny_wins_and_only_narrows():
    assert refusal("http://a.example./", allow_hosts="a.example", deny_hosts="a.example")
    assert refusal("http://a.example/", ["::ffff:8.8.8.8"], deny_hosts="8.8.8.0/24")
    assert refusal("http://b.example/", only_hosts="a.example")
    assert refusal("http://a.example/", ["10.0.0.1"], only_hosts="a.example")
    assert refusal("http://a.example/", ["1.1.1.1"], only_hosts="8.8.8.0/24")
    assert not refusal("http://a.example/", ["8.8.8.8"], only_hosts="8.8.8.0/24")


def test_fake_ip_is_recognised_and_opens_for_names_only():
    assert "trust_fake_ip" in refusal("http://a.example/", ["198.18.0.7"]).hint
    assert not refusal("http://a.example/", ["198.18.0.7"], trust_fake_ip=True)
    assert refusal("http://198.18.0.7/", trust_fake_ip=True)
    assert refusal("http://a.example/", ["10.0.0.1"], trust_fake_ip=True)


def test_metadata_names_are_refused_before_dns():
    assert "metadata" in refusal("http://metadata.google.internal./").error


@pytest.mark.parametrize(
    "entry",
    [
        "https://a.example",
        "a.example/path",
        "a*.example",
        "a b",
        "10.0.0.0/99",
        "u@a",
        "a.test,b.test",
        '"a.test"',
    ],
)
def test_a_rule_that_names_no_host_is_an_error(entry):
    with pytest.raises(PincersError, match="deny_hosts") as caught:
        Policy(Settings(deny_hosts=[entry]))
    assert caught.value.code == "invalid_settings"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("  example.com/a b \n", "https://example.com/a%20b"),
        ("//example.com", "https://example.com/"),
        ("<https://example.com/A#x>", "https://example.com/A#x"),
        ("localhost:3000/x", "http://localhost:3000/x"),
        ("example.com:443", "https://example.com/"),
        (
            "HTTP://例子.测试/路径?词=一",
            "http://xn--fsqu00a.xn--0zwm56d/%E8%B7%AF%E5%BE%84?%E8%AF%8D=%E4%B8%80",
        ),
        ("https://user:secret@example.com/", "https://example.com/"),
    ],
)
def test_urls_as_people_write_them(written, meant):
    assert str(parse_url(written)) == meant


@pytest.mark.parametrize(
    "url",
    [
        "file:///etc/passwd",
        "/etc/passwd",
        "javascript:go()",
        "data:,a",
        "http://",
        "http://a:99999",
        "a..b",
        "a b",
    ],
)
def test_what_is_no_web_address_is_an_invalid_argument(url):
    with pytest.raises(PincersError) as caught:
        parse_url(url)
    assert caught.value.code == "invalid_argument"
