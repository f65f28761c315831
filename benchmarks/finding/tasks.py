"""Ten scripted ways from a front page to a fact. Each call but the first uses a link from the one before."""

import re

from benchmarks.finding.manuals import letters, pages

MOST_CALLS, MOST_CHARS = 3, 8000
_LINK = re.compile(r"\[((?:[^\]\\]|\\.)*)\]\((\S+)\)")
# The front page, the queries for links, the query for the fact, and the fact.
# With no last query, the link's fragment leads to the fact.
_TASKS = [
    (
        "python:index.html",
        ["library reference", "subprocess management"],
        "Popen.wait",
        "raise a TimeoutExpired",
    ),
    (
        "python:index.html",
        ["global module index", "shutil"],
        "shutil.rmtree",
        "Delete an entire directory tree",
    ),
    (
        "python:index.html",
        ["setup and usage", "command line and environment"],
        "-S",
        "Disable the import of the module site",
    ),
    ("node:index.html", ["file system"], "fs.mkdtempSync", "Returns the created directory path"),
    ("node:index.html", ["command-line options"], "--max-http-header-size", "Defaults to 16 KiB"),
    ("postgresql:index.html", ["server configuration", "resource consumption"], "work_mem", "four megabytes"),
    ("django:index.html", ["full list of settings"], "SESSION_COOKIE_AGE", "1209600"),
    ("git:git.html", ["git-log"], "--follow", "beyond renames"),
    ("reference:index.de.html", ["Regelmäßige Aufgaben planen"], None, "crontab -e"),
    ("reference:index.zh-cn.html", ["命名管道"], None, "mkfifo"),
]


def measure(manuals, seed, show):
    print("| From | To | Calls | Characters shown to the model | Found |")
    print("| --- | --- | --: | --: | --- |")
    passed = 0
    for front, steps, query, fact in _TASKS:
        url, shown = manuals.url(pages(front)[0]), []
        for step in steps:
            result = manuals.call(url, extractMode="links", query=step)
            shown.append(manuals.tool.present(result))
            url = _chosen(result["content"], step) or url
        last = {"query": query} if query else {"maxChars": 3000}
        shown.append(manuals.tool.present(manuals.call(url, extractMode="compact", **last)))
        chars, found = sum(map(len, shown)), letters(fact) in letters(shown[-1])
        print(f"| {front} | {query or steps[-1]} | {len(shown)} | {chars:,} | {'yes' if found else 'no'} |")
        if found and len(shown) <= MOST_CALLS and chars <= MOST_CHARS:
            passed += 1
        else:
            show(*shown, sep="\n")
    return passed == len(_TASKS)


def _chosen(content, query):
    """As a model would choose: the link with the fewest words beside those that were asked for."""
    wanted = letters(query).lower()
    links = [(len(text), url) for text, url in _LINK.findall(content) if wanted in letters(text).lower()]
    return min(links, key=lambda link: link[0])[1] if links else None
