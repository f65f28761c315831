"""Runs pages through the whole pipeline, each with a model that saw nothing of its site."""

from collections import Counter, defaultdict

from pincers.html.content.rules import RULES
from pincers.html.extract import extract
from training.fit import fit
from training.scores import is_lossy, summary, words


def held_out_models(pages, examples, groups, seed):
    """Each page of a group, with a model fitted without that group's sites."""
    for belongs in groups:
        tested = [page for page in pages if belongs(page)]
        sites = {page["site"] for page in tested}
        model = fit([example for example in examples if example.page["site"] not in sites], seed)
        yield from ((page, model) for page in tested)


def measure(pages_and_models):
    """The figures of each file and kind of page, and then those of each rule."""
    pages, texts, rules = [], [], {f"rule {name}": Counter() for name in RULES}
    for page, model in pages_and_models:
        record = []
        result = extract(page["html"], url=page["url"], output="text", model=model, record=record)
        pages.append(page)
        texts.append(result.content)
        if "text" in page and result.extractor == "main-content":
            for name, effect in _effects(record, result.content, page["text"]):
                rules[f"rule {name}"].update(effect)
    return summary(pages, texts) | rules


def _effects(record, text, truth):
    """For each rule that had the last word on a block: how the page differs from one without its verdicts."""
    found, wanted = Counter(words(text)), Counter(words(truth))
    shared = (found & wanted).total()
    changes = defaultdict(Counter)
    for block in record:
        if block.rule in RULES:
            (changes[block.rule].update if block.kept else changes[block.rule].subtract)(words(block.text))
    for name, change in changes.items():
        without = found - change
        shared_without = (without & wanted).total()
        right = shared - shared_without
        saved = is_lossy(shared_without, 0, wanted.total()) - is_lossy(shared, 0, wanted.total())
        stray = found.total() - without.total() - right
        yield name, {"pages": 1, "saved from loss": saved, "right words": right, "stray words": stray}
