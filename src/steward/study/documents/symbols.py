"""Fonts that draw signs in place of letters. In Symbol an "m" is μ, so 50 μg would be read as 50 mg."""

import re

PRIVATE_USE = 0xF000
"""Office also stores such a font's characters this far above their codes."""
PRIVATE = re.compile("[\uf020-\uf0ff]")

_SYMBOL = {
    0x20: " !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~",
    0xA1: "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
    0xC4: "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    0xE5: "∑",
    0xF2: "∫",
}
_WINGDINGS = {0xDF: "←→↑↓", 0xE7: "←→↑↓", 0xEF: "⇦⇨⇧⇩⇔", 0xFB: "✗✓"}


def _table(runs: dict[int, str]) -> dict[int, str]:
    return {
        code: sign
        for first, signs in runs.items()
        for base in (0, PRIVATE_USE)
        for code, sign in enumerate(signs, base + first)
    }


_FONTS = {"symbol": _table(_SYMBOL), "symbolmt": _table(_SYMBOL), "wingdings": _table(_WINGDINGS)}


def as_drawn(text: str, font: str | None) -> str:
    table = _FONTS.get((font or "").lower().removesuffix("-regular"))
    return text.translate(table) if table else text
