"""Trafilatura's crawler and its extraction, in Trafilatura's environment: `crawl_peer.py URL SETTINGS`.

Its crawler returns only addresses. To spare it a second download, each page is extracted as it passes.
"""

import itertools
import sys
from pathlib import Path

from trafilatura import extract, spider
from trafilatura.settings import use_config


def main(start, settings):
    config, numbers, follow_links = use_config(settings), itertools.count(), spider.process_links
    Path("out").mkdir()

    def process_links(html, params, url=""):
        if text := extract(html, url=url, output_format="markdown", include_links=True, config=config):
            Path(f"out/{next(numbers)}.md").write_text(text)
        follow_links(html, params, url=url)

    spider.process_links = process_links
    spider.focused_crawler(start, max_seen_urls=100_000, config=config)


if __name__ == "__main__":
    main(*sys.argv[1:])
