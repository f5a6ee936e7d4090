"""Superscripts and subscripts as plain text."""

import re

_PLAIN = "0123456789+-−–()"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
# Powers are of ten or of one digit. On any other number, a raised one is more likely a footnote's mark.
_NO_BASE = re.compile(r"(?:\d[.,]\d+|(?<!\d)(?!10$)\d{2,})$")


def raised(text: str, before: str) -> str:
    if text in _ORDINAL_ENDINGS or not re.search(r"\w|[-+−]", text):
        return text
    if text.strip(f"{_PLAIN}, "):
        return f"^{text}"
    return (" " if _NO_BASE.search(before[-20:]) else "") + text.translate(_RAISED)


def lowered(text: str) -> str:
    return f"_{text}" if text.strip(f"{_PLAIN}, ") else text.translate(_LOWERED)
