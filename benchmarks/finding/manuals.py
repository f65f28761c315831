"""Serves real manuals on loopback, and calls the tool on them as an agent does."""

import contextlib
import functools
import os
import random
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, islice
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import turbohtml

import pincers
from benchmarks.harness import ROOT, debian_package
from benchmarks.origin import fresh_home
from pincers.readers.document import Source
from pincers.readers.text import encoding_of

FOLDER = Path(os.environ.get("MANUALS_DIR", ROOT / ".peers" / "manuals"))
_TARGET = re.compile(r"\]\([^\s]*\)")


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Manuals:
    def __init__(self, origin, tool):
        self.origin, self.tool = origin, tool

    def url(self, path):
        return f"{self.origin}/{quote(str(path.relative_to(FOLDER / 'sites')))}"

    def path(self, url):
        return FOLDER / "sites" / unquote(urlsplit(url).path[1:])

    def call(self, url, **arguments):
        return self.tool.call({"url": url, **arguments})


@contextlib.contextmanager
def serving():
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Files, directory=FOLDER / "sites"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server, fresh_home() as (_, environment):
        os.environ.update(environment)
        tool = pincers.tools()[0]
        try:
            yield Manuals(f"http://127.0.0.1:{server.server_port}", tool)
        finally:
            tool.close()
            server.shutdown()


def site(name):
    return debian_package(name, FOLDER / "sites" / name)


def sample(items, count, seed):
    items = list(items)
    return random.Random(seed).sample(items, min(count, len(items)))


def letters(text):
    """What is left of a text in any form: its letters and digits, without those of link targets."""
    return re.sub(r"[\W_]+", "", _TARGET.sub("", text).replace("<br>", ""))


def share(count, total):
    return f"{count / total:.1%}" if total else ""


_ROOTS = {
    "apache": ("apache2-doc", "doc/apache2-doc/manual"),
    "django": ("python-django-doc", "doc/python-django-doc/html"),
    "git": ("git-doc", "doc/git-doc"),
    "handbook": ("debian-handbook", "doc/debian-handbook/html"),
    "java": ("libcommons-lang3-java-doc", "doc/libcommons-lang3-java/api"),
    "node": ("nodejs-doc", "doc/nodejs/api"),
    "postgresql": ("postgresql-doc-15", "doc/postgresql-doc-15/html"),
    "python": ("python3.11-doc", "doc/python3.11/html"),
    "reference": ("debian-reference-{}", "debian-reference"),
    "scrapy": ("python-scrapy-doc", "doc/python-scrapy-doc/html"),
    "sqlite": ("sqlite3-doc", "doc/sqlite3"),
}


def pages(pattern):
    """The files that a pattern such as `python:library/*.html` matches."""
    manual, _, path = pattern.partition(":")
    package, root = _ROOTS[manual]
    language = path.split(".")[-2]
    found = sorted((site(package.format(language)) / "usr/share" / root).glob(path))
    assert found, f"no page matches {pattern}"
    return found


@functools.lru_cache(maxsize=1)
def source_tree(path):
    """A page as its generator wrote it, which is where the right answers come from."""
    data = path.read_bytes()
    return turbohtml.parse(data, encoding=encoding_of(Source(data, "text/html"))).remove(
        "script, style, button"
    )


def opening(element, count):
    """The first letters from an element on."""
    text = ""
    for node in islice(chain(element.descendants, element.following), 2000):
        text += re.sub(r"\d", "", letters(node.data)) if type(node) is turbohtml.Text else ""
        if len(text) >= count:
            break
    return text[:count]


def holds_most(content, wanted):
    """Whether most of these letters are there: a widget or a line number among them may rightly be gone."""
    text = re.sub(r"\d", "", letters(content))
    runs = [wanted[index : index + 10] for index in range(max(1, len(wanted) - 9))]
    return sum(run in text for run in runs) >= 0.6 * len(runs)
