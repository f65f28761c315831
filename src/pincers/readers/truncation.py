"""Tells from its syntax that a text stops early, where the transport cannot tell."""

import re

from pincers.patterns import compile_on_use
from pincers.readers.document import Source

_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+"?')
_RAW_TEXT = ("script", "style", "textarea", "title")
_HTML_TOKEN = [
    r"[^<]+",
    r"<!(?=--).*?--!?>",
    *(rf"<{name}[\s>](?>.*?</{name})[^>]*>" for name in _RAW_TEXT),
    rf"""<(?!(?:{"|".join(_RAW_TEXT)})[\s>])/?[a-z][^>=]*+(?>=\s*+(?:"[^"]*"|'[^']*'|(?!["']))[^>=]*)*>""",
    r"<(?:!(?!--)|\?|/(?![a-z]))[^>]*>",  # A doctype, or what browsers take for a comment.
    r"<(?=[^a-z/!?])",  # A less-than sign.
]
# In runs, since the matcher keeps a record for each repetition.
_HTML_TOKENS = compile_on_use(f"(?>{'|'.join(_HTML_TOKEN)}){{1,1000}}", re.DOTALL | re.IGNORECASE | re.ASCII)
_PAGE_END = re.compile(r"</(?:html|body)\s*>\s*\Z", re.IGNORECASE)
_OPENS = re.compile(rb"<(?:html|body)[\s>]", re.IGNORECASE)
_CLOSES = re.compile(rb"</(?:html|body)[\s>]", re.IGNORECASE)
_FEED_END = re.compile(r"</(?:rss|feed|rdf:RDF)\s*>")


def ends_early(source: Source) -> bool:
    """Whether it stops inside a tag, a script, a JSON value, a feed or a character."""
    if source.format.is_document:
        return False  # Their readers notice the damage.
    from pincers.readers.text import decode

    text = decode(source)
    match source.format.name:
        case "json":
            return _json_is_open(text)
        case "html":
            return _html_is_open(text)
        case "feed":
            return not _FEED_END.search(text)
    return text.endswith("\ufffd")


def may_end_early(source: Source) -> bool:
    """Whether a page opens and never closes. Those end tags are optional, but nearly every page has them."""
    body = source.body
    return source.format.name == "html" and bool(_OPENS.search(body)) and not _CLOSES.search(body)


def _json_is_open(text: str) -> bool:
    """Counts brackets and does not parse, which also suits JSON Lines."""
    marks = _JSON_STRING.sub("", text)
    return sum(map(marks.count, "[{")) > sum(map(marks.count, "]}"))


def _html_is_open(text: str) -> bool:
    if _PAGE_END.search(text[-100:]):
        return False
    end = 0
    while tokens := _HTML_TOKENS.match(text, end):
        end = tokens.end()
    stops_inside = end < len(text) or text.endswith("\ufffd")
    return stops_inside and not _PAGE_END.search(text[max(end - 100, 0) : end])
