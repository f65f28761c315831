"""Mends a .pptx for the converter: a mark for each slide, raised text and symbols."""

import re
from functools import partial
from html import escape

from pincers.readers.formats.office import marks
from pincers.readers.formats.office.package import Package, attribute, elements
from pincers.readers.symbols import signs_of

_RUN = elements("a:r")
_FIRST_PLACE = re.compile(r"<p:spTree(?: [^<>]*+)?>")


def mend_slides(package: Package) -> list[str]:
    parts = package.relations("ppt/presentation.xml")
    slides = re.findall(r"<p:sldId [^<>]*+>", package.read("ppt/presentation.xml"))
    for number, slide in enumerate(slides, 1):
        package.change(parts.get(attribute(slide, "r:id"), ""), partial(_mend_slide, number=number))
    return []


def _mend_slide(xml: str, number: int) -> str:
    if 'baseline="' in xml or "<a:sym " in xml:
        xml = _RUN.sub(_mend_run, xml)
    texts = [f"{marks.SLIDE}{number}"]
    if re.search(r'<p:sld [^<>]*? show="(?:0|false)"', xml):
        texts.append(marks.enclosed("Hidden slide", marks.ASIDE))
    shapes = "".join(
        f"<p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>" for text in texts
    )
    return _FIRST_PLACE.sub(lambda tag: tag[0] + shapes, xml, count=1)


def _mend_run(match: re.Match[str]) -> str:
    run = match[0]
    if signs := signs_of(attribute(run.partition("<a:sym")[2], "typeface")):
        run = re.sub("[\uf021-\uf0ff]", lambda code: escape(code[0].translate(signs)), run)
    rise = attribute(run, "baseline").rstrip("0%")
    shift = rise and (marks.LOWERED if rise.startswith("-") else marks.RAISED)
    return re.sub("(?<=<a:t>)[^<]++", lambda text: marks.enclosed(text[0], shift), run) if shift else run
