"""Presentation MathML as TeX, for formulas that do not carry their source."""

import re

from turbohtml import Element

from pincers.html.normalise.dom import child_elements, squeeze

_SHAPES = {
    "mfrac": (2, r"\frac{{{0}}}{{{1}}}"),
    "mroot": (2, r"\sqrt[{1}]{{{0}}}"),
}
_SCRIPTS = {"msup": "^", "msub": "_", "msubsup": "_^", "mover": "^", "munder": "_", "munderover": "_^"}
_ACCENTS = {"^": "hat", "ˆ": "hat", "¯": "bar", "‾": "bar", "―": "bar", "→": "vec", "\u20d7": "vec"}
_ACCENTS |= {"~": "tilde", "˜": "tilde", "˙": "dot", "¨": "ddot"}
_FUNCTIONS = frozenset(("sin", "cos", "tan", "log", "ln", "exp", "lim", "max", "min", "det", "sup", "inf"))
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_SPECIAL = str.maketrans({c: f"\\{c}" for c in "{}$%#&_"} | {"\\": r"\backslash ", "−": "-"})
_ONE_SYMBOL = re.compile(r".|\d+|\\[a-z]+ ?")
_MAX_DEPTH = 60


def to_tex(element: Element, depth: int = 0) -> str:
    tag = element.tag
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    children = child_elements(element)
    if not children or depth > _MAX_DEPTH:
        return _token(element)
    parts = [to_tex(child, depth + 1) for child in children]
    if tag in _SHAPES and len(parts) == _SHAPES[tag][0]:
        return _SHAPES[tag][1].format(*parts)
    if tag == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if tag in _SCRIPTS and len(parts) == len(_SCRIPTS[tag]) + 1:
        base = parts[0] if _ONE_SYMBOL.fullmatch(parts[0]) else f"{{{parts[0]}}}"
        scripts = (part if len(part) == 1 else f"{{{part}}}" for part in parts[1:])
        return base + "".join(map(str.__add__, _SCRIPTS[tag], scripts))
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mfenced":
        opening, closing = element.attr("open", "(") or "", element.attr("close", ")") or ""
        return opening.translate(_SPECIAL) + ",".join(parts) + closing.translate(_SPECIAL)
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if tag in ("mtr", "mlabeledtr") else "").join(parts)


def _token(element: Element) -> str:
    text = squeeze(element.text).translate(_SPECIAL)
    if element.tag == "mspace":
        return " "
    if text in _FUNCTIONS:
        return f"\\{text} "
    if text and element.tag == "mtext":
        return rf"\text{{{element.text.translate(_SPECIAL)}}}"
    font = _FONTS.get(element.attr("mathvariant") or "")
    return rf"\{font}{{{text}}}" if font and text else text
