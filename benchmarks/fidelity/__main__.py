"""Prints how much comes out equal to its source, or to what Chromium shows. A missed target exits 1.

python -m benchmarks.fidelity [PART...] [--manuals DIR] [--seed N] [--misses]
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.fidelity import browser, generators, typeset

PARTS = ("formulas", "code", "widgets", "sites", "browser")
TARGETS = {"formulas": 0.98, "code": 0.98, "listings": 0.98, "numbers": 0.995}


def results(part, options):
    if part == "sites":
        yield from generators.sites(15, options.seed)
    elif part == "browser":
        folders = {path.parent.name: path for path in sorted(generators.SITES.glob("*/site"))}
        folders |= (
            {f"{path.name}/": path for path in sorted(options.manuals.iterdir())} if options.manuals else {}
        )
        yield from browser.pages(folders, options.pages, options.seed)
    else:
        check, count = {
            "formulas": (typeset.formulas, 300),
            "code": (typeset.listings, 60),
            "widgets": (typeset.widgets, 8),
        }[part]
        yield from ((part, tool, miss) for tool, miss in check(count, options.seed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--manuals", type=Path, help="a folder of folders, each with one manual's HTML")
    parser.add_argument("--pages", type=int, default=30, help="how many pages of each manual")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="also print what differs")
    options = parser.parse_args()
    tally = defaultdict(lambda: defaultdict(list))
    for part in options.parts:
        for kind, tool, miss in results(part, options):
            tally[kind][tool].append(miss is None)
            if miss and options.misses:
                print(f"{kind}, {tool}: {miss}", file=sys.stderr)
    print("| What | Built by | Right | Of | Share |\n|---|---|--:|--:|--:|")
    missed = False
    for kind, tools in tally.items():
        every = [right for own in tools.values() for right in own]
        for tool, own in (*tools.items(), ("**all**", every)):
            print(f"| {kind} | {tool} | {sum(own)} | {len(own)} | {sum(own) / len(own):.1%} |")
        missed |= sum(every) < TARGETS.get(kind, 0) * len(every)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
