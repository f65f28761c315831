"""Turns a page's right text, or its snippets, into a label for each run of text on the page."""

import json
import subprocess
from collections import defaultdict
from itertools import chain
from pathlib import Path

import numpy as np
from turbohtml import Text

from benchmarks.harness import peer_environment
from training.scores import snippet_counts, words

_SEED_WORDS = 3
_MOST_PLACES = 12


def label_runs(blocks, page):
    """For each run, the share of it that is main content."""
    if "container" in page:
        wanted = runs_in_container(blocks.tree.elements[0], page)
        return np.array([run in wanted for run in blocks.tree.runs], float)
    runs = [words(text) for text in blocks.tree.texts]
    if "text" in page:
        return _aligned(runs, page["text"])
    # With only snippets to go by, other extractors vote, each by how well it does on those snippets.
    trust = [0.25 ** sum(snippet_counts(text, page)[1:]) for text in page["votes"]]
    labels = np.average([_aligned(runs, text) for text in page["votes"]], 0, trust)
    squeezed = ["".join(run) for run in runs]
    ends, whole = np.cumsum([len(run) for run in squeezed]), "".join(squeezed)
    for key, label in ("without", 0), ("with", 1):
        for snippet in filter(None, ("".join(words(snippet)) for snippet in page[key])):
            if whole.count(snippet) == 1:
                start = whole.index(snippet)
                first, last = blocks.of_run[ends.searchsorted([start, start + len(snippet) - 1], "right")]
                labels[(first <= blocks.of_run) & (blocks.of_run <= last)] = label
    return labels


def runs_in_container(body, page):
    """A manual's right text: the runs in its generator's container, and in none of its widgets."""

    def under(selector):
        boxes = [body] if body.matches(selector) else body.select(selector)
        return {node for box in boxes for node in box.descendants if type(node) is Text}

    return under(page["container"]) - (under(page["widgets"]) if page["widgets"] else set())


def _aligned(runs, truth):
    """Match the longest shared passages first, and use each word of `truth` once."""
    page, lines = list(chain(*runs)), [words(line) for line in truth.splitlines()]
    wanted = list(chain(*lines))
    sizes = np.array([len(run) for run in runs])
    bounds = np.concatenate([[0], sizes.cumsum()])
    on_page, in_truth = np.full(len(page), -1), np.zeros(len(wanted), bool)
    edges = set(bounds.tolist())
    for length, start, source in sorted(_passages(page, wanted), key=lambda passage: -passage[0]):
        free = ((on_page[start : start + length] < 0) & ~in_truth[source : source + length]).nonzero()[0]
        is_chance = length < 6 and not (start in edges or start + length in edges)
        if len(free) >= _SEED_WORDS and not is_chance:
            on_page[start + free], in_truth[source + free] = source + free, True

    # A run too short for a passage, such as a name or a heading, matches a leftover near its neighbours.
    matched = (on_page >= 0).nonzero()[0]
    for run, start in zip(runs, bounds, strict=False):
        if not (0 < len(run) <= 4 and len(matched)) or (on_page[start : start + len(run)] >= 0).any():
            continue
        after = matched.searchsorted(start)
        near = [n for n in matched[max(after - 1, 0) : after + 1] if abs(n - start) < 80]
        for source in (s for n in near for s in range(max(on_page[n] - 15, 0), on_page[n] + 15)):
            if wanted[source : source + len(run)] == run and not in_truth[source : source + len(run)].any():
                on_page[start : start + len(run)], in_truth[source : source + len(run)] = source, True
                break
    sums = np.concatenate([[0], (on_page >= 0).cumsum()])
    return (sums[bounds[1:]] - sums[bounds[:-1]]) / np.maximum(sizes, 1)


def _passages(page, wanted):
    """Each maximal shared passage, as (length, start in `page`, start in `wanted`)."""
    places = defaultdict(list)
    for source, seed in enumerate(zip(*(wanted[n:] for n in range(_SEED_WORDS)), strict=False)):
        places[seed].append(source)
    reached = {}
    for start, seed in enumerate(zip(*(page[n:] for n in range(_SEED_WORDS)), strict=False)):
        for source in places.get(seed, ())[:_MOST_PLACES]:
            if reached.get(start - source, 0) > start:
                continue
            length, most = _SEED_WORDS, min(len(page) - start, len(wanted) - source)
            while length < most and page[start + length] == wanted[source + length]:
                length += 1
            reached[start - source] = start + length
            yield length, start, source


def add_votes(pages):
    """Give each page that has only snippets the `votes` of other extractors: their texts."""
    unlabelled = [page for page in pages if "text" not in page]
    peers = peer_environment(
        "extractors", "trafilatura==2.4.0", "readability-lxml==0.9", "resiliparse==2.1.0"
    )
    answer = subprocess.run(
        [peers / "python", Path(__file__).with_name("voters.py")],
        input=json.dumps([page["html"] for page in unlabelled]).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    for page, votes in zip(unlabelled, json.loads(answer.stdout), strict=True):
        page["votes"] = votes
