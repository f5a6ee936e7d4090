"""How names are compared and written."""

import re
import unicodedata
from functools import lru_cache

from steward.core.text import fold

STANDARD_ML = 750
NAMES_CACHED = 8192
LOST_LETTER = "\ufffd"
NOT_EXPORTED = (
    "The export leaves out past movements, orders, wishes, photos, and the details of racks and wineries."
)

_FIELD_TITLES = {
    "wine_type": "type",
    "drink_window_start": "drink from",
    "drink_window_end": "drink until",
    "bottle_size": "size",
    "bottle_size_ml": "size",
    "quantity_bought": "number bought",
    "cases": "number of cases",
    "case_price": "price of a case",
    "photo_url": "link to a picture",
    "tasted_at": "day of the tasting",
}
_SHORT_FORMS = {"st": "saint", "ste": "sainte", "ch": "chateau", "dom": "domaine", "1er": "premier"}
# Stars and plus signs stay: "Auslese **" and "Auslese ***" are two wines.
_ASCII_PUNCTUATION = "".join(sign if sign.isalnum() or sign in "*+" else " " for sign in map(chr, range(128)))


@lru_cache(NAMES_CACHED)
def key(text: str) -> str:
    """The name without case, accents, punctuation or abbreviations. Equal keys are the same name."""
    plain = fold(text).translate(_ASCII_PUNCTUATION)
    if not plain.isascii():
        plain = "".join(" " if unicodedata.category(sign)[0] in "PZC" else sign for sign in plain)
    words = plain.split()
    return " ".join(map(_SHORT_FORMS.get, words, words)) or text.strip()


def loose(text: str) -> str:
    """A key for searching, under which Grüner, Gruner and Gruener meet."""
    return key(text).replace("ae", "a").replace("oe", "o").replace("ue", "u")


def full_name(name: str, winery: str | None) -> str:
    return name if not winery or f" {key(winery)} " in f" {key(name)} " else f"{winery} {name}"


def field_title(field: str) -> str:
    """What a person calls a field."""
    return _FIELD_TITLES.get(field) or field.replace("_", " ")


def size_text(ml: int) -> str:
    return f"{ml / 10:g}cl"


def with_wildcards(damaged: str) -> re.Pattern[str]:
    """A pattern for a key in which U+FFFD stands for a lost letter, which may fold to two (ß, œ)."""
    return re.compile(re.escape(damaged).replace(LOST_LETTER, ".{1,2}", 4).replace(LOST_LETTER, "."))
