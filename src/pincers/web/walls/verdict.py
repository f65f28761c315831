"""Orders the evidence from the cheapest up, and words the verdict."""

import re

from pincers.errors import Code, PincersError
from pincers.readers.document import Document, View
from pincers.web.request import Reply
from pincers.web.walls import rules, signs

# More than a site's menus could account for, even as links.
_PLENTY_OF_ANYTHING = 12_000
_TAG = re.compile(r"<[^<>]*>")

_PARTIAL = "The text is probably partial: the page says that it is behind a paywall or a login."
_ELSEWHERE = "Use another source, or the site's API or feed."


def check(reply: Reply, view: View, document: Document | None) -> list[str]:
    """Raises when the reply is a wall, else gives warnings. `document` is None when none could be read."""
    if vendor := rules.announced_challenge(reply):
        raise _challenge(reply, vendor)
    if rules.is_consent_address(reply.source.url):
        raise _consent(reply)
    if reply.status in (404, 410):
        return []
    if document and not ("html" in document.media_type or reply.converted):
        return []
    content = document.content if document and view.mode != "raw" else ""
    prose = _prose(content, view)
    if prose <= rules.AN_EXPLANATION:
        page = _look(reply)
        return _judge(page, reply, view, content, prose) if page else []
    if rules.ends_in_teaser(content):
        return [_PARTIAL]
    # The extractor may have left the offer out.
    page = _look(reply) if prose < rules.A_TEASER and rules.may_hold_paywall(reply.source.body) else None
    return [_PARTIAL] if page and rules.is_teaser(page) else []


def _prose(content: str, view: View) -> int:
    if len(content) > _PLENTY_OF_ANYTHING:
        return len(content)
    return signs.size((_TAG if view.mode == "html" else signs.LINK).sub("", content))


def _look(reply: Reply) -> signs.Signs | None:
    source = reply.source
    name = source.format.name
    if name == "html":
        return signs.of_html(source)
    # A site's own Markdown is never its wall.
    return signs.of_markdown(source, reply.title) if reply.converted and name == "markdown" else None


def _judge(page: signs.Signs, reply: Reply, view: View, content: str, prose: int) -> list[str]:
    if vendor := rules.challenge(page, reply.status):
        raise _challenge(reply, vendor)
    succeeded = reply.status < 300
    # The extractor can find an article in the data for a page's scripts.
    recovered = prose > signs.size(page.text) * 1.5 + 300
    if recovered or not (succeeded or reply.status in (401, 403)):
        return []
    if rules.is_login_page(page, reply.source.url):
        raise _login(reply)
    if succeeded and rules.is_teaser(page):
        return [_PARTIAL]
    if rules.demands_login(page):
        raise _login(reply)
    if rules.is_consent_page(page):
        raise _consent(reply)
    asked_for = view.mode == "raw" or (view.selector and not signs.is_placeholder(signs.plain(content)))
    if succeeded and not asked_for and (kind := rules.shell(page, scripts_ran=reply.scripts_ran)):
        raise _shell(reply, kind)
    return []


def _wall(reply: Reply, code: Code, message: str, hint: str) -> PincersError:
    status = "" if reply.status == 200 else f" (HTTP {reply.status})"
    return PincersError(code, message + status, hint, status=reply.status)


def _challenge(reply: Reply, vendor: str) -> PincersError:
    hint = f"{_ELSEWHERE} The operator can give the site cookies from a browser"
    hint += "." if reply.converted else ", or set up Firecrawl."
    return _wall(reply, "challenge", f"the site answered with a bot challenge by {vendor}", hint)


def _login(reply: Reply) -> PincersError:
    hint = f"{_ELSEWHERE} The operator can give the site headers or cookies in the settings."
    return _wall(reply, "login_required", "the site answered with a login wall", hint)


def _consent(reply: Reply) -> PincersError:
    hint = f"{_ELSEWHERE} The operator can give the site cookies from a browser that has consented."
    return _wall(reply, "login_required", "the site answered with a consent wall", hint)


def _shell(reply: Reply, kind: str) -> PincersError:
    if reply.scripts_ran:
        return _wall(reply, "needs_javascript", f"the page is still {kind} after its scripts ran", _ELSEWHERE)
    hint = (
        "The operator can install the browser extra or set up Firecrawl; render never rules both out. "
        "extractMode raw shows the source."
    )
    return _wall(reply, "needs_javascript", f"the page is {kind} and needs JavaScript", hint)
