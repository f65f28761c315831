"""Maths: each formula once, as TeX between dollars, whatever typeset it."""

import re

from turbohtml import Element, Node, Text

from pincers.html.normalise.dom import FORMULA, Context, before, make, outermost, squeeze
from pincers.html.normalise.maths.mathml import to_tex

_SOURCES = "math, mjx-container, script[type^='math/tex'], .katex, [data-formula], [data-tex]"
_WRAPPERS = ".katex-display, .mwe-math-element, .MathJax, .MathJax_SVG, .MathJax_CHTML, .MathJax_Display"
_DISPLAYED = (
    "[display=block], [display=true], [type*='mode=display'], [data-formula-type^=block], .katex-display"
)
_PICTURES = "img:is(.latex, .tex, .math, [eeimg], [class*=mwe-math-fallback], [src*='latex.codecogs.'])"
_COMMENT = re.compile(r"(?<!\\)%.*")
_STYLED = re.compile(r"\{\\(?:display|text)style (.*)\}")
_DELIMITED = re.compile(
    r"(?<!\\)(?:\\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)"
    r"|\\\[(?P<display>(?:[^\\]|\\[^\[\]])++)\\\]"
    r"|\$\$(?P<double>[^$]++)\$\$"
    r"|\$(?P<single>[^\s$][^$]*+)(?<!\s)\$(?!\d))"
)
_TEX_SIGN = re.compile(r"\\[a-zA-Z{]|[_^]")


def rewrite_formulas(root: Element, _: Context | None = None) -> None:
    """Replace typeset formulas, with their hidden twins, by their source."""
    if root.select_one(_SOURCES) is None:
        return
    for script in root.select("script[type^='math/tex']"):
        while isinstance(twin := before(script), Element) and twin.matches("[class*=MathJax]"):
            twin.extract()
    for element in outermost(root, f"{_SOURCES}, {_WRAPPERS}"):
        if element.closest("pre") is None and (tex := _source(element)):
            display = element.matches(_DISPLAYED) or element.select_one(_DISPLAYED) is not None
            element.replace_with(formula(tex, display=display))


def mark_delimited(root: Element, _: Context) -> None:
    """Find TeX that a script would have typeset, so that it is not escaped as prose."""
    text = root.text
    dollars = "$" in text and any(sign in text for sign in "\\_^")
    if not dollars and not ("\\" in text and ("\\(" in text or "\\[" in text)):
        return
    for node in [node for node in root.descendants if isinstance(node, Text)]:
        data, parent = node.data, node.parent
        if ("$" in data or "\\" in data) and parent and not parent.closest(f"code, {FORMULA}"):
            _split(node)


def from_picture(image: Element) -> Element | None:
    """The formula that an image shows, when its alternative text is the TeX."""
    tex = image.attr("alt")
    return formula(tex, display=False) if tex and tex.strip() and image.matches(_PICTURES) else None


def formula(tex: str, *, display: bool) -> Element:
    tex = squeeze(_COMMENT.sub("", tex) if "\n" in tex.strip() else tex).strip("$ ")
    if styled := _STYLED.fullmatch(tex):
        tex = styled[1].strip()
    fence = "$$" if display else "$"
    return make(FORMULA, f"{fence}{tex}{fence}" if tex else "")


def _source(element: Element) -> str:
    if element.tag == "script":
        return element.text.strip().removeprefix("% <![CDATA[").removesuffix("%]]>")
    if tex := element.attr("data-formula") or element.attr("data-tex"):
        # Calculators and shops use these attribute names too, on elements that hold their own content.
        typeset = element.select_one("svg, img, math, .katex") or "math" in (element.attr("class") or "")
        if typeset or _TEX_SIGN.search(tex) or element.text.strip() in ("", tex):
            return tex
    math = element if element.tag == "math" else element.select_one("math")
    if math is not None:
        annotation = math.select_one("annotation[encoding*=tex i]")
        return (annotation.text if annotation else math.attr("alttext")) or to_tex(math)
    if holder := element.select_one("[data-latex]"):
        return holder.attr("data-latex") or ""
    return element.text if element.has_class("katex") else ""


def _split(node: Text) -> None:
    data, position = node.data, 0
    pieces: list[Node] = []
    while found := _DELIMITED.search(data, position):
        kind = found.lastgroup or ""
        if kind in ("single", "double") and not _TEX_SIGN.search(found[kind]):
            pieces.append(Text(data[position : found.end()]))
        else:
            display = kind in ("display", "double")
            pieces += [Text(data[position : found.start()]), formula(found[kind], display=display)]
        position = found.end()
    if pieces:
        node.replace_with(*pieces, Text(data[position:]))
