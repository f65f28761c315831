"""What a reply shows to someone who runs no scripts."""

import re
from dataclasses import dataclass

import turbohtml
from turbohtml import Element

from pincers.readers.document import Source
from pincers.readers.text import decode
from pincers.web.walls import wording

# Walls are small but for their inline code. These limits bound the time on the event loop.
_MOST_BYTES = 8_000_000
_MOST_MARKUP = 250_000
_MOST_TAGS = 5000
_MOST_TEXT = 12_000
_KEPT_OF_CODE = 1500

_CODE_START = re.compile(rb"<(script|style|SCRIPT|STYLE)\b[^<>]{0,1000}(?<!/)>")
_NOT_ASCII = bytes(range(128, 256))
_HIDDEN = (
    ":is([hidden], dialog:not([open]), [style*='display:none'], [style*='display: none'])"
    ":not(body, [id^='S:'], :has(main, article))"
)
_FRAME = (
    ":is(nav, aside, footer, dialog, [role=navigation], [role=contentinfo], [role=dialog], #footer, #nav,"
    " #sidebar, .footer, .site-footer, .nav, .navbar, .menu, .sidebar, [id*=cookie i],"
    " [class*=cookie-banner], #onetrust-consent-sdk, a[class*=skip i], body > a[href^='#'],"
    " :is(header, [role=banner], #header, .header, .site-header):not(main *, article *, :has(p)))"
    ":not(:has(main, article))"
)
_ROOTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #q-app, #svelte, #react-root, #app-root, #application,"
    " #mount, #__docusaurus, #swagger-ui, app-root, redoc, [ng-view], [ui-view], [data-reactroot], main,"
    " [role=main], div#main, div#content"
)
_MEDIA = "img, video, audio, canvas, embed, object, iframe, frame, svg:has(text)"
_DECORATION = re.compile(r"(?<![a-z])(?:(?:pre)?load(?:er|ing)|spinner|logo|pixel|splash)(?![a-z])")
_TRACKER = re.compile(
    r"googletagmanager|gtag\(|dataLayer|analytics|hm\.baidu|cnzz|plausible|matomo|_paq|fbq\(|umami"
    r"|cloudflareinsights|/cdn-cgi/|adsbygoogle"
)
_MARKS = re.compile(r"[#*\\]")

LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
LEAVES = re.compile(r"\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign|reload)\b|\.submit\(\)")


@dataclass(frozen=True)
class Signs:
    """The texts are in lower case."""

    title: str
    heading: str
    text: str
    """All that is visible."""
    own: str
    """The text outside the site's frame: its header, menus, banners and footer."""
    prose: int
    """The size of that text without links and controls."""
    markup: str = ""
    """The source, with the middle of each long script left out."""
    scripts: str = ""
    """Those that could build or leave the page."""
    noscript: str = ""
    has_empty_root: bool = False
    has_paragraph: bool = False
    has_media: bool = False
    has_captcha: bool = False
    asks_password: bool = False
    asks_details: bool = False
    """It has a contact or sign-up form."""


def plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def size(text: str) -> int:
    """A length that is fair across scripts: a Chinese character says about as much as three letters."""
    return len(text.encode(errors="replace"))


def is_placeholder(text: str) -> bool:
    """Whether a text is nothing, or only stands in for what scripts would bring."""
    if size(text) > 250:
        return False
    rest, waits = wording.WAITING.subn("", text)
    return not text or (waits > 0 and size(rest.strip()) < 40) or bool(wording.ASKS_FOR_SCRIPTS.search(text))


def words_of(markdown: str) -> str:
    return plain(_MARKS.sub("", LINK.sub(r"\1", markdown)))


def of_markdown(source: Source, title: str) -> Signs | None:
    """None when there is too much of it for a wall."""
    if len(source.body) > _MOST_TEXT:
        return None
    markdown = decode(source)
    heading = re.search(r"^#+ (.*)", markdown, re.MULTILINE)
    text, prose = words_of(markdown), words_of(LINK.sub("", markdown))
    return Signs(plain(title), plain(heading[1]) if heading else "", text, text, size(prose))


def of_html(source: Source) -> Signs | None:
    """None when there is too much of it for a wall."""
    trimmed = _without_bulk(source.body)
    if trimmed is None:
        return None
    markup = decode(Source(trimmed, source.content_type))
    page = turbohtml.parse(markup, positions=False)
    body = page.select_one("body, frameset")
    assert body is not None
    title = _text(page.select_one("title"))
    scripts = (script.html for script in page.select("script:not([type*=json], [type*=template])"))
    code = "".join(script for script in scripts if not _TRACKER.search(script) or LEAVES.search(script))
    noscript = " ".join(_text(part.remove("style, script")) for part in page.select("noscript")[:5])
    has_captcha = _holds(body, "[class*=captcha i], [id*=captcha i], [src*=captcha i], .cf-turnstile")

    body.remove("script, style, noscript, template, title, select, svg:not(:has(text))").remove(_HIDDEN)
    text = _text(body)
    if len(text) > _MOST_TEXT:
        return None
    body.remove(_FRAME)
    own, heading = _text(body), _text(body.select_one("h1") or body.select_one("h2"))
    # With nothing else on the page, a root need not have a well-known name.
    roots = body.select(_ROOTS if own else f"{_ROOTS}, div[id]")
    has_empty_root = any(map(_is_empty, roots[:5]))
    has_media = _has_media(body)
    asks_password = _holds(body, "input[type=password i]")
    asks_details = _holds(body, "input[type=email i], textarea:not([name*=captcha])")
    body.remove("a, button, label")
    return Signs(
        title,
        heading,
        text,
        own,
        size(_text(body)),
        markup,
        code + (body.attr("onload") or ""),
        noscript[:_MOST_TEXT],
        has_empty_root,
        any(map(_is_statement, body.select("p")[:5])),
        has_media,
        has_captcha,
        asks_password,
        asks_details,
    )


def _without_bulk(body: bytes) -> bytes | None:
    if len(body) > _MOST_BYTES:
        return None
    parts, position, room = [], 0, _MOST_MARKUP
    while start := _CODE_START.search(body, position, position + max(room, 0)):
        end = body.find(b"</" + start[1], start.end())
        end = len(body) if end < 0 else end
        if end - start.end() > 2 * _KEPT_OF_CODE:
            code = body[start.end() : start.end() + _KEPT_OF_CODE] + body[end - _KEPT_OF_CODE : end]
        else:
            code = body[start.end() : end]
        # Half a character would spoil the guess at the encoding, and half a comment would swallow the page.
        parts.append(body[position : start.end()] + code.translate(None, _NOT_ASCII + b"<"))
        room -= len(parts[-1])
        position = end
        if len(parts) > _MOST_TAGS // 2:
            return None
    if len(body) - position > room:
        return None
    markup = b"".join([*parts, body[position:]])
    return markup if markup.count(b"<") < _MOST_TAGS else None


def _text(element: Element | None) -> str:
    return "" if element is None else plain(" ".join(element.stripped_strings))


def _holds(element: Element, selector: str) -> bool:
    return element.select_one(selector) is not None


def _has_media(element: Element) -> bool:
    return not all(map(_is_decoration, element.select(_MEDIA)[:20]))


def _is_decoration(media: Element) -> bool:
    names = " ".join((media.attr(name) or "")[:200] for name in ("src", "class", "id")).lower()
    return media.attr("width") in ("0", "1") or (media.tag == "img" and bool(_DECORATION.search(names)))


def _is_empty(root: Element) -> bool:
    return is_placeholder(_text(root)) and not (_has_media(root) or _holds(root, "input:not([type=hidden])"))


def _is_statement(paragraph: Element) -> bool:
    text = _text(paragraph)
    return text.endswith((".", "!", "?", "。", "！", "？")) and not ("©" in text or is_placeholder(text))
