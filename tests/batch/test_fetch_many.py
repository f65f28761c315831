import asyncio
import itertools
import threading
import time

import pytest

import pincers
from pincers.web.crawl.batch import fetch_many
from tests.support.pages import article
from tests.support.server import Reply, in_turn


def outcomes_of(urls, settings=None, **arguments):
    with pincers.Client(pincers.Settings(**settings or {})) as client:
        return {outcome.url: outcome for outcome in client.fetch_many(urls, **arguments)}


def test_one_bad_url_costs_one_outcome(server, forbidden):
    small, large = server.add("/small", article("Small")), server.add("/large", article("Large", 60))
    bad = {
        server.origin + "/gone": "http_status",
        forbidden.origin: "blocked_address",
        "ftp://user:password@example.com/": "invalid_argument",
        "": "invalid_argument",
        None: "invalid_argument",
    }
    outcomes = outcomes_of([small, *bad, large])
    assert {url: outcome.error.code for url, outcome in outcomes.items() if outcome.error} == bad
    assert outcomes[small].page.title == "Small"
    assert "note 59.2" in outcomes[large].page.content
    assert "password" not in str([outcome.to_dict() for outcome in outcomes.values()])


def test_an_unforeseen_error_costs_one_outcome():
    async def fetch(url):
        raise RuntimeError("a secret")

    async def collect():
        return [outcome async for outcome in fetch_many(fetch, ["a.test", "b.test"], 1, 1)]

    assert [outcome.error.error for outcome in asyncio.run(collect())] == [
        "Failed to fetch URL: unexpected RuntimeError"
    ] * 2


def test_a_host_gets_exactly_its_share_at_once(server):
    together, at_once, peaks = threading.Barrier(3, timeout=30), set(), []

    def page(request):
        at_once.add(request.target)
        together.wait()
        time.sleep(0.03)
        peaks.append(len(at_once))
        at_once.remove(request.target)
        return Reply(article())

    url = server.add("/page", page)
    outcomes = outcomes_of([f"{url}?{number}" for number in range(12)], per_host=3)
    assert all(outcome.page for outcome in outcomes.values())
    assert max(peaks) == 3


@pytest.mark.parametrize("retries", [1, 3])
def test_after_a_429_the_host_rests_and_nothing_is_lost(server, retries):
    arrivals = []

    def page(request):
        arrivals.append(time.monotonic())
        time.sleep(0.2 if len(arrivals) == 1 else 0)
        return Reply(article())

    def refusal(request):
        refusal.at = time.monotonic()
        return Reply(status=429, headers={"Retry-After": "1"})

    server.add("/page", page)
    urls = [server.add("/limited", in_turn(refusal, Reply(article())))]
    urls += [f"{server.origin}/page?{number}" for number in range(5)]
    outcomes = outcomes_of(urls, {"retries": retries}, per_host=2)
    assert [outcome.error for outcome in outcomes.values()] == [None] * 6
    assert arrivals[1] - refusal.at >= 0.99


def test_an_endless_list_is_read_only_as_needed(server):
    url, numbers = server.add("/page", article()), itertools.count()
    with pincers.Client() as client:
        outcomes = client.fetch_many((f"{url}?{number}" for number in numbers), concurrency=2)
        assert all(outcome.page for outcome in itertools.islice(outcomes, 5))
        outcomes.close()
    assert next(numbers) <= 7


@pytest.mark.parametrize(
    ("urls", "arguments"), [("a.test", {}), ([], {"per_host": 0}), ([], {"extract_mode": "pdf"})]
)
def test_bad_arguments_are_one_error(urls, arguments):
    with pytest.raises(pincers.PincersError) as caught:
        outcomes_of(urls, **arguments)
    assert caught.value.code == "invalid_argument"
