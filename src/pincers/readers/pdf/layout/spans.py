"""Mends spans before their layout is worked out: leaders, currency signs, initials and stamps."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pincers.readers.pdf.layout.cells import FIGURE
from pincers.readers.pdf.layout.lines import Span

_LEADER = re.compile(r"\.(?: ?\.){4,}|…(?: ?[….]){2,}|·(?: ?·){5,}")
_CURRENCIES = frozenset(["$", "£", "€", "¥", "￥", "US$", "$(", "$ ("])
_CLOSERS = frozenset([")", "%", ")%", "%)"])


def mend_spans(spans: list[Span]) -> list[Span]:
    mended: list[Span] = []
    for span in spans:
        text = span.text
        if (".." in text or ". . ." in text or "……" in text or "··" in text) and not span.mono:
            for part in _without_leaders(span):
                if part.text != "…":
                    mended.append(part)
                # Dots that follow nothing on their line are an ornament.
                elif mended and abs(mended[-1].y - part.y) < 0.3 * part.size and not mended[-1].leads:
                    mended[-1].text += "…"
                    mended[-1].leads = True
        elif (
            mended
            and (mended[-1].text in _CURRENCIES or text in _CLOSERS)
            and _is_one_figure(mended[-1], span)
        ):
            # Accounts set the sign at the left of its column, far from its figure.
            sign = mended.pop()
            figure = sign if text in _CLOSERS else span
            mended.append(replace(figure, text=sign.text + text, spaced=sign.spaced))
        elif mended and mended[-1].size > 1.8 * span.size and _is_initial(mended[-1], span):
            mended[-1] = replace(span, text=mended[-1].text + text, x0=mended[-1].x0, spaced=True)
        else:
            mended.append(span)
    return mended


def _is_initial(letter: Span, word: Span) -> bool:
    """Whether a large capital is the first letter of a paragraph, dropped beside its first lines."""
    is_beside = (
        -0.5 * word.size < word.x0 - letter.x1 < word.size
        and word.size < letter.y - word.y + 0.1 < letter.size
    )
    return is_beside and len(letter.text) == 1 and letter.text.isupper() and word.text[0].isalpha()


def _is_one_figure(left: Span, right: Span) -> bool:
    reach = 1 if right.text in _CLOSERS else 14
    is_beside = abs(left.y - right.y) < 0.3 * left.size and 0 <= right.x0 - left.x1 < reach * left.size
    return is_beside and not left.mono and bool(FIGURE.fullmatch(left.text if reach == 1 else right.text))


def _without_leaders(span: Span) -> Iterator[Span]:
    """The words on each side of a row of dots, and "…" for the dots. Their widths are estimates."""
    if not (dots := _LEADER.search(span.text)):
        yield span
        return
    before, after = span.text[: dots.start()].rstrip(), span.text[dots.end() :].lstrip()
    room = 0.4 * (span.x1 - span.x0)
    if before:
        yield replace(span, text=before, x1=span.x0 + min(0.45 * span.size * len(before), 1.5 * room))
    yield replace(span, text="…", x1=span.x0 + span.size)
    if after:
        yield replace(
            span, text=after, x0=span.x1 - min(0.5 * span.size * len(after), 0.5 * room), spaced=True
        )


def take_stamps(spans: list[Span]) -> tuple[list[Span], list[Span]]:
    """The page's text, and what runs up its margin, such as an archive's stamp."""
    turned = [span for span in spans if span.turned]
    if not turned or not (upright := [span for span in spans if not span.turned]):
        return spans, []
    left, right = min(span.x0 for span in upright), max(span.x1 for span in upright)
    stamps = [span for span in turned if (span.x1 < left or span.x0 > right) and len(span.text) > 25]
    return [span for span in spans if not (span.turned and span in stamps)], stamps
