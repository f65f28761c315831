"""Symbol fonts, whose signs often reach us as private codes, or as the letters that share their codes."""

import re
from functools import cache, lru_cache

Table = dict[int, str]


def _table(first: int, signs: str) -> Table:
    """Signs with consecutive codes. A space skips a code."""
    return {code: sign for code, sign in enumerate(signs, first) if sign != " "}


_SYMBOL = _table(
    0x21, "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
) | _table(
    0xA0, "€ϒ′≤/∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)
_WINGDINGS = (
    _table(0x21, "✏✂✁👓🔔📖🕯☎✆✉✉📪📫📬📭📁📂📄🗏🗐🗄⌛⌨🖰🖲💻🖴💾💾✇✍✍✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐⚑✈☼💧❄✝✞✝✠✡☪☯ॐ☸")
    | _table(0x5E, "♈♉♊♋♌♍♎♏♐♑♒♓&&●○■□□❑❒◆◆◆❖◆⌧⍓⌘❀✿❝❞")
    | _table(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿        ·•▪○○○◉◎○▪□▲✦★✶✴✹✵")
    | _table(0xD5, "⌫⌦◄➢▲▼⮈➲⮉⮋←→↑↓↖↗↙↘←➔↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂▫▫✗✓☒☑")
)
_WINGDINGS_2 = _table(0x4F, "✗✓☒☑☒☒⊗⊗") | _table(0x69, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿")
_WINGDINGS_2 |= _table(0x95, "••●●○○○○◉◉▪▪■■□□□□") | {0x2A: "□", 0x30: "□", 0x35: "□"}
_WINGDINGS_3 = _table(0x21, "←→↑↓↖↗↙↘") | _table(0x70, "▲▼△▽◀▶◁▷◣◢◤◥◂▸▴▾▲▼◀▶")
_WEBDINGS = _table(0x33, "◀▶▲▼") | {0x61: "✓", 0x63: "□", 0x67: "■", 0x6E: "●", 0x72: "✗"}

# TeX's fonts name these signs in words that PDFium does not know, so their codes come through.
_TEX_SYMBOLS = (
    _table(0x01, "⋅×∗÷⋄±∓⊕⊖⊗⊘⊙ ∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻")
    | _table(0x21, "→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338 ∀∃¬∅ℜℑ⊤⊥")
    | _table(0x5D, "⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕ ≀√⨿∇∫⊔⊓⊑⊒§†‡¶")
    | {0x37: "|"}
)
_TEX_LETTERS = _table(0x0B, "αβγδϵζηθικλμνξπρστυϕχ") | _table(0x21, "ωεϑϖϱςφ")
_TEX_LETTERS |= {0x3F: "⋆", 0x40: "∂", 0x60: "ℓ", 0x7E: "\u20d7"}
_TEX_LARGE = (
    _table(0x01, ")[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⏐⎝⎠⎜⎟⟨⟩⊔⊔∮∮⊙⊙⊕⊕⊗⊗")
    | _table(0x50, "∑∏∫⋃⋂⊎⋀⋁∑∏∫⋃⋂⊎⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√")
    | {0: "("}
)

# Adobe kept small capitals, old-style figures and the pieces of tall brackets at private codes.
_ADOBE = {0xF700 + code: chr(code).upper() for code in [*range(0x21, 0x7B), *range(0xE0, 0xFF)]}
_ADOBE |= _table(0xF8E5, "‾⏐⎯®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭") | _table(0xF6D9, "©®™")


def _private(table: Table) -> Table:
    return {0xF000 + code: sign for code, sign in table.items()} | {0xF020: " "}


# A Latin-1 character that Symbol really has was mapped right, and stays.
_SYMBOL_BY_CODE = {code: sign for code, sign in _SYMBOL.items() if chr(code) not in "-*~°±×÷µ¬®©·"}
_BY_NAME = {
    r"^(?:Symbol(?:MT|PS\w*)?\b|StandardSym)": _private(_SYMBOL) | _SYMBOL_BY_CODE,
    r"^(?:Open|Star)Symbol": _private(_WINGDINGS) | {0xF0B7: "•"},
    r"Symbol": _private(_SYMBOL),
    r"Wingdings[ -]?2": _private(_WINGDINGS_2) | _WINGDINGS_2,
    r"Wingdings[ -]?3": _private(_WINGDINGS_3) | _WINGDINGS_3,
    r"Wingdings": _private(_WINGDINGS) | _WINGDINGS,
    r"Webdings": _private(_WEBDINGS) | _WEBDINGS,
}
_TEX = {
    r"CMB?SY\d|LMMathSymbols|[tp]xb?sy$": _TEX_SYMBOLS | {0: "−"},
    r"CMMIB?\d|LMMathItalic": _TEX_LETTERS,
    r"CMEX\d|LMMathExtension|[tp]xex$": _TEX_LARGE,
}


@cache
def _with_adobe(pattern: str) -> Table:
    return _ADOBE | _BY_NAME[pattern]


@lru_cache(256)
def signs_of(font: str) -> Table | None:
    """What the codes of a symbol font stand for, or None for a font of letters."""
    return next((_with_adobe(name) for name in _BY_NAME if re.search(name, font, re.IGNORECASE)), None)


def unmapped_signs_of(font: str) -> Table | None:
    """The same for TeX's fonts, but only for the characters that PDFium could not map."""
    return next((table for name, table in _TEX.items() if re.match(name, font, re.IGNORECASE)), None)


def from_adobe(text: str) -> str:
    return text.translate(_ADOBE)
