"""Measures the longest stretch of a long reference page that has no entry in its outline."""

from itertools import pairwise

from benchmarks.finding.manuals import pages

LONGEST_GAP = 20_000
"""One default slice, so that every part of the page is one call away."""
_PAGES = """node:fs.html node:http.html python:library/os.html python:library/stdtypes.html
git:git-config.html postgresql:runtime-config-client.html django:ref/settings.html
sqlite:changes.html""".split()  # noqa: SIM905


def measure(manuals, seed, show):
    print("| Page | Characters | Headings in the outline | Longest gap |")
    print("| --- | --: | --: | --: |")
    gaps = []
    for pattern in _PAGES:
        result = manuals.call(manuals.url(pages(pattern)[0]))
        offsets = [0, *(heading["offset"] for heading in result["outline"]), result["totalChars"]]
        gap = max(end - start for start, end in pairwise(offsets))
        gaps.append(gap)
        print(f"| {pattern} | {result['totalChars']:,} | {len(result['outline'])} | {gap:,} |")
    return max(gaps) <= LONGEST_GAP
