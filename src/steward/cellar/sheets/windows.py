"""A drinking window, in the ways that people write one in a cell."""

import re

from steward.core.text import clip, fold

_YEAR = r"((?:19|2[0-2])\d\d)"
_DRINK = r"(?:(?:drink|best|ready|trinken|trinkreif|(?:a )?boire|(?:da )?bere|ca\.?|circa|~):? ?)*"
_FROM = r"from|between|von|ab|zwischen|de|des|entre|dal|tra"
_TO = r"[-–—/]+|\.\.+|to|until|till|through|and|bis|und|a|et|al|e"
_NOW = r"now|jetzt|sofort|maintenant|ora|subito"
_OPENS = (
    r">=?|≥|from|after|starting|not before|(?:hold|wait|cellar)(?: until| till| to)?|ab|nach|nicht vor|"
    r"(?:lagern|warten) bis|des|apres|a partir de|pas avant|attendre(?: jusqu'(?:en|a))?|dal|dopo(?: il)?|"
    r"non prima del"
)
_CLOSES = (
    r"<=?|≤|[-–]|by|before|until|till|through|to|up to|bis|vor|avant|jusqu'(?:en|a)|entro(?: il)?|fino al|"
    rf"(?:{_NOW}) ?(?:{_TO})"
)


def read(cell: str) -> tuple[int | None, int | None]:
    """The first and last year. A year alone is the last. Raises ValueError for anything that is unclear."""
    text = " ".join(fold(cell).replace("’", "'").split()).rstrip(".")
    if not text.strip("0 "):
        return None, None
    if both := re.fullmatch(rf"{_DRINK}(?:(?:{_FROM}) )?{_YEAR} ?(?:{_TO}| ) ?'?(\d{{4}}|\d\d)\+?", text):
        start, end = int(both[1]), int(both[2])
        end += 0 if end > 99 else start // 100 * 100 + 100 * (start % 100 > 60 > end)
        return start, end
    if opens := re.fullmatch(
        rf"{_DRINK}(?:(?:{_OPENS}) ?{_YEAR}\+?|{_YEAR} ?(?:[-–+]|on|onwards?|ff))(?: trinken)?", text
    ):
        return int(opens[1] or opens[2]), None
    if closes := re.fullmatch(rf"{_DRINK}(?:{_CLOSES}) ?{_YEAR}(?: trinken)?|{_YEAR}", text):
        return None, int(closes[1] or closes[2])
    raise ValueError(f"{clip(cell, 40)!r} is not a clear drinking window; write it like 2025-2030")
