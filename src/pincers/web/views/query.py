"""Ranks a document's sections against a few words: BM25, with weight on headings and whole phrases."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from pincers.markdown.structure import Structure
from pincers.web.result import Section
from pincers.web.views.slices import slice_end

_SECTION_CHARS = 2000
_REFINED_SECTIONS = 20
_MAX_TERMS = 48
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.6
_HEADING_WEIGHT = 3
_WEAKEST_SHARE = 0.3
"""A section that scores less than this share of the best is noise."""

# Scripts written without spaces, or with endings glued on, are matched by pairs of characters.
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
_LETTER = rf"[^\W_{_UNSPACED}]"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|((?:{_LETTER}|[\u0900-\u0dff])+[+#]*)")
_ENDING = re.compile(r"(?:(?<=\w{3})(?:ies|y|e)|(?<=\w{4})(?:ations?|ing|ed|es|[аеиоуыя])|(?<=\w\w[^s])s)$")
_LINK_TARGET = re.compile(r"\]\(https?://[^\s)]*\)")
_QUESTION_WORDS = re.compile("怎么样|怎么|如何|什么|哪些|是否|请问|[的吗呢]")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a about an and are as at be by can do does for from how i in is it me my of on or s that the this "
        "to was what when where which who why with",
    )
)


class _Passage(NamedTuple):
    section: Section
    text: str
    heading: str
    parents: str


def best_sections(content: str, structure: Structure, query: str, start: int, size: int) -> list[Section]:
    """The sections from `start` on that match, best first. None is longer than `size`."""
    terms = _terms(query)
    phrase = " ".join(_folded(query).split())
    ranked = _ranked(list(_passages(content, structure, start, _SECTION_CHARS)), terms, phrase)
    if size >= _SECTION_CHARS:
        return ranked
    # Only the best few are cut finer, so that a small limit does not make a long document slow.
    finer = [
        passage
        for section in ranked[:_REFINED_SECTIONS]
        for passage in _split(content, structure, section, "", size)
    ]
    return _ranked(finer, terms, phrase)


def _ranked(passages: list[_Passage], terms: list[re.Pattern[str]], phrase: str) -> list[Section]:
    if not terms or not passages:
        return []
    mean_length = sum(len(passage.text) for passage in passages) / len(passages) or 1
    scores = [0.0] * len(passages)
    matched = [0] * len(passages)
    for term in terms:
        counts = {index: count for index, each in enumerate(passages) if (count := _count(term, each))}
        rarity = math.log(1 + (len(passages) - len(counts) + 0.5) / (len(counts) + 0.5))
        for index, count in counts.items():
            length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(passages[index].text) / mean_length
            scores[index] += rarity * count * (_SATURATION + 1) / (count + _SATURATION * length)
            matched[index] += 1
    for index, passage in enumerate(passages):
        scores[index] *= (1 + matched[index] / len(terms)) * (1.5 if phrase in passage.text else 1)
    weakest = max(scores) * _WEAKEST_SHARE
    ranked = sorted(range(len(passages)), key=lambda index: -scores[index])
    return [passages[index].section for index in ranked if scores[index] > weakest]


def _count(term: re.Pattern[str], passage: _Passage) -> float:
    in_heading = (
        _HEADING_WEIGHT if term.search(passage.heading) else 0.5 if term.search(passage.parents) else 0
    )
    return len(term.findall(passage.text)) + in_heading


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _terms(query: str) -> list[re.Pattern[str]]:
    folded = _folded(query[:2000])
    tokens = _TOKEN.findall(_QUESTION_WORDS.sub(" ", folded))
    telling = [token for token in tokens if token[1] not in _STOP_WORDS] or _TOKEN.findall(folded)
    patterns = []
    for run, word in telling:
        if run:
            patterns += [run[index : index + 2] for index in range(max(1, len(run) - 1))]
        else:
            patterns.append(_word_pattern(word))
    return [re.compile(pattern) for pattern in list(dict.fromkeys(patterns))[:_MAX_TERMS]]


def _word_pattern(word: str) -> str:
    stem = _ENDING.sub("", word) if word.isalpha() else word
    endings = (
        "" if not word.isalpha() else f"{_LETTER}{{0,6}}" if len(stem) > 4 else "(?:e|y|s|es|ies|.?ed|.?ing)?"
    )
    # The literal comes first, because the regex engine then finds it several times faster.
    return f"{re.escape(stem)}(?<!{_LETTER}{re.escape(stem)}){endings}(?!{_LETTER})"


def _passages(content: str, structure: Structure, start: int, size: int) -> Iterator[_Passage]:
    trail: dict[int, str] = {}
    marks = [
        (0, "", 0),
        *((each.level, each.title, each.offset) for each in structure.headings),
        (0, "", len(content)),
    ]
    for (level, title, begin), (_, _, end) in itertools.pairwise(marks):
        trail = {above: text for above, text in trail.items() if above < level}
        # The page's own title is above everything, and so tells no section from another.
        parents = _folded(" ".join(text for above, text in trail.items() if above > 1))
        trail[level] = title
        first = max(begin, start)
        yield from _split(content, structure, Section(title, first, end - first), parents, size)


def _split(
    content: str, structure: Structure, section: Section, parents: str, size: int
) -> Iterator[_Passage]:
    position, end, heading = section.offset, section.offset + section.length, _folded(section.title)
    while position < end:
        stop = end if end - position <= size else slice_end(content, structure, position, size)
        text = _folded(_LINK_TARGET.sub("]", content[position:stop]))
        if text.strip():
            yield _Passage(Section(section.title, position, stop - position), text, heading, parents)
        position = stop
