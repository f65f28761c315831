"""Runs in one extractor's environment: for each JSON page on a line of input, prints its milliseconds."""

import json
import sys
import time


def load(name):
    if name == "pincers":
        import pincers

        return lambda html, url: pincers.convert(html, url=url, content_type="text/html")
    if name == "rs-trafilatura":
        from rs_trafilatura import extract

        return lambda html, url: extract(html, url=url, output_markdown=True)
    if name == "trafilatura":
        from trafilatura import extract

        return lambda html, url: extract(html, url=url, output_format="markdown")
    from resiliparse.extract.html2text import extract_plain_text

    return lambda html, _: extract_plain_text(html, main_content=True)


if __name__ == "__main__":
    convert = load(sys.argv[1])
    convert("<p>A first page, so that nothing is left to load.</p>", "https://example.com/")
    for line in sys.stdin:
        page = json.loads(line)
        start = time.perf_counter()
        convert(page["html"], page["url"])
        print((time.perf_counter() - start) * 1000, flush=True)
