"""The sources that the tools typeset, and so the right answers."""

import random
import sysconfig
from pathlib import Path

_ATOMS = [
    *"abcxyznk",
    "2",
    "10",
    "3.5",
    r"\alpha ",
    r"\pi ",
    r"\Omega ",
    r"\infty ",
    r"\mathbb{R}",
    r"\mathbf{v}",
]
_SIGNS = [
    "+",
    "-",
    "=",
    "<",
    r"\le ",
    r"\ne ",
    r"\times ",
    r"\cdot ",
    r"\pm ",
    r"\in ",
    r"\notin ",
    r"\to ",
    ",",
]
# Each @ is filled with a smaller formula.
_SHAPES = [
    *[r"\frac{@}{@}", "x^{@}", "a_{@}", r"\sqrt{@}", "(@)"] * 3,
    *("y_{@}^{@}", "(@)^{2}", r"\sqrt[3]{@}", "f'(@)", r"\binom{@}{@}", r"\left(@\right)", r"\left[@\right]"),
    *(r"\left|@\right|", r"\left\{@\right\}", r"\sum_{i=1}^{@} @", r"\prod_{@} @", r"\int_{0}^{@} @\,dx"),
    *(r"\lim_{n\to @} @", r"\sin(@)", r"\log_{2} @", r"\hat{x}", r"\bar{y}", r"\vec{v}", r"\overline{@}"),
    *(r"@\text{ if }@", r"\operatorname{rank}(@)", r"\underbrace{@}_{@}", r"\mathrm{d}t", r"\mathcal{L}(@)"),
    *(r"\begin{pmatrix}@&@\\@&@\end{pmatrix}", r"\begin{bmatrix}@\\@\\@\end{bmatrix}"),
    *(r"\begin{cases}@&x>0\\@&x\le 0\end{cases}", r"\overset{@}{=}", r"\left\lfloor @\right\rfloor "),
]


def formulas(count, seed):
    choose = random.Random(seed)

    def term(depth):
        if depth == 0:
            return choose.choice(_ATOMS)
        first, *rest = choose.choice(_SHAPES).split("@")
        return first + "".join(expression(choose.randrange(depth)) + piece for piece in rest)

    def expression(depth):
        return term(depth) + (choose.choice(_SIGNS) + term(depth) if choose.random() < 0.5 else "")

    return [
        {"tex": expression(choose.randint(1, 3)).strip(), "display": index % 2 > 0} for index in range(count)
    ]


def listings(count, seed):
    """Runs of lines from Python's own library, with a line to show as removed and one as added."""
    choose = random.Random(seed)
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    found = []
    while len(found) < count:
        lines = [line.rstrip() for line in choose.choice(files).read_text("utf-8").split("\n")]
        starts = [at for at, line in enumerate(lines) if line.startswith(("def ", "class "))]
        start = choose.choice(starts) if starts else len(lines)
        code = "\n".join(lines[start : start + choose.randint(4, 16)]).rstrip()
        filled = [at for at, line in enumerate(code.split("\n")) if line]
        if len(filled) > 2 and code.replace("\n", "").isprintable() and "```" not in code:
            removed, added = sorted(choose.sample(filled, 2))
            found.append({"code": code, "removed": removed, "added": added})
    return found


def as_diff(listing):
    signs = {listing["removed"]: "-", listing["added"]: "+"}
    return "\n".join(
        (signs.get(at, " ") + line).rstrip() for at, line in enumerate(listing["code"].split("\n"))
    )
