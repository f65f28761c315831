"""A floor under the quality of extraction.

The shipped model trained on these pages, so these scores catch a break and say nothing of new sites.
"""

from itertools import islice

import pytest

from benchmarks.harness import CORPUS
from pincers.html.extract import extract
from training.corpus import read_pages
from training.scores import summary


@pytest.mark.skipif(not CORPUS.exists(), reason="optional: set CORPUS_DIR to the labelled pages")
@pytest.mark.parametrize(
    ("name", "step", "floor"), [("wcxb", 3, 0.875), ("magic", 1, 0.89), ("snippets", 2, 0.925)]
)
def test_quality_floor(name, step, floor):
    pages = list(islice(read_pages(CORPUS, name), 0, None, step))
    texts = [extract(page["html"], url=page["url"], output="text").content for page in pages]
    assert summary(pages, texts)[name] >= floor
