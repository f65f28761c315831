"""A batch of corpus pages over loopback, beside Trafilatura's parallel command on the same cores.

python -m benchmarks.batch [--pages 5000]
"""

import argparse
import os
import subprocess
import time

from benchmarks.harness import PINCERS, Row, peer_environment, trafilatura_settings
from benchmarks.origin import corpus_pages, fresh_home, serving

PAGES = 5000
# Trafilatura asks each host for one page a round, so it gets many hosts and no sleep between rounds.
HOSTS = 32


def measure(command, folder, environment, pages):
    """Wall and CPU seconds, the latter with every child process."""
    before, start = os.times(), time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(command, cwd=folder, env=environment, check=False, **quiet)
    wall, after = time.perf_counter() - start, os.times()
    saved = sum(path.is_file() for path in (folder / "out").rglob("*"))
    # Both refuse the few pages that are walls or empty shells.
    assert saved > 0.9 * pages, f"{command[0]} saved only {saved} of {pages} pages"
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def peer_programs():
    return peer_environment("trafilatura-batch", "trafilatura[all]==2.4.0", "lxml_html_clean")


def peer_command(*flags):
    programs = peer_programs()
    options = ["--markdown", "--links", "--config-file", trafilatura_settings(programs), "--name-from-url"]
    return [programs / "trafilatura", "-i", "urls.txt", "-o", "out", *options, *flags]


def rows(pages=PAGES, peer_flags=()):
    commands = (
        [PINCERS, "fetch", "--input", "urls.txt", "--out", "out"],
        peer_command(*peer_flags),
    )
    figures = []
    with serving(corpus_pages(pages), HOSTS) as url:
        for command in commands:
            with fresh_home() as (folder, environment):
                (folder / "urls.txt").write_text("\n".join(map(url, range(pages))))
                figures.append(measure(command, folder, environment, pages))
    peer = " ".join(["trafilatura --input-file", *peer_flags])
    for clock, ours, theirs, target in zip(("wall", "CPU"), *figures, (5, None), strict=True):
        yield Row(
            "Batch", "fetch --input --out", f"{pages:,} pages, {clock}", ours, peer, theirs, target, "s"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to Trafilatura.")
    parser.add_argument("--pages", type=int, default=PAGES)
    options, peer_flags = parser.parse_known_args()
    for row in rows(options.pages, peer_flags):
        print(f"{row.input}: {row.ours:.1f} s against {row.theirs:.1f} s, {row.ratio:.2f}x")


if __name__ == "__main__":
    main()
