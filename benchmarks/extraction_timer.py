"""Runs in one extractor's environment, on a JSON page for each line of input.

It prints each page's milliseconds or, given `text` after a peer's name, its plain text as JSON.
"""

import json
import sys
import time


def load(name, as_text):
    if name == "pincers":
        import pincers

        return lambda html, url: pincers.convert(html, url=url, content_type="text/html")
    if name == "rs-trafilatura":
        from rs_trafilatura import extract

        if as_text:
            return lambda html, url: extract(html, url=url).main_content
        return lambda html, url: extract(html, url=url, output_markdown=True)
    if name == "trafilatura":
        from trafilatura import extract

        return lambda html, url: extract(html, url=url, output_format="txt" if as_text else "markdown")
    from resiliparse.extract.html2text import extract_plain_text

    return lambda html, _: extract_plain_text(html, main_content=True)


if __name__ == "__main__":
    as_text = sys.argv[2:] == ["text"]
    convert = load(sys.argv[1], as_text)
    for line in sys.stdin:
        page = json.loads(line)
        start = time.perf_counter()
        result = convert(page["html"], page["url"])
        print(json.dumps(result or "") if as_text else (time.perf_counter() - start) * 1000, flush=True)
