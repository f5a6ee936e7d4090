"""From the lines of a label to a wine's fields, by rules."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from steward.cellar import amounts
from steward.cellar.fields import today
from steward.cellar.knowledge import regions
from steward.cellar.names import key
from steward.cellar.parsing.naming import wine_signs
from steward.cellar.parsing.producers import PRODUCER_WORD, winery_in
from steward.core.text import fold

MAX_NAME_LINES = 4
# An older year that stands among other words is a founding date or a name.
OLDEST_LIKELY_VINTAGE = 1950

_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?!\d| ?m)")
_VINTAGE_WORD = re.compile(
    r"\b(?:vintage|jahrgang|mill[eé]sime|cosecha|vendemmia|colheita|safra|annata|r[eé]colte)\b", re.IGNORECASE
)
_FOUNDING = re.compile(
    r"since|seit|depuis|desde|\bdal\b|\best\b|estd|establ|f[ou]+nd|gegr|\banno\b|class[eé]"
)
_SIZE = re.compile(r"(?<![\d.,])\d+(?:[.,]\d+)? ?(?:ml|cl|dl|l)\b", re.IGNORECASE)
_SMALL_PRINT = re.compile(
    r"\d ?%|\balc\b|\bvol\b|\d ?[mc]l\b|produ[ckiz]|prodotto|bottled|bouteille|abf[u]ll|imbottigl|embotell|"
    r"engarraf|sul[fp]h?it|contains|appellation|d[ei]nomina|indica[zct]|control|protegee|qualitats|"
    r"pradikats|grand vin|wine of|www|import|^(?:red|white|dry) wine$|^vinho? (?:tinto|branco|rouge|blanc)|"
    r"^(?:doc?g?|ao[cp]|ig[tp])$"
)
_COMMON_SIZES = set(amounts.SIZE_NAMES.values()) | {200, 700, 720, 5000}


def read(lines: Sequence[str], wineries: Sequence[str] = ()) -> dict[str, Any]:
    lines = [" ".join(line.split()) for line in lines if line.strip()]
    vintage = _vintage(lines)
    wording = [
        _VINTAGE_WORD.sub("", line.replace(str(vintage), "")) if str(vintage) in line else line
        for line in lines
    ]
    titles = [_cased(line.strip(" -·,")) for line in dict.fromkeys(wording) if _is_a_title(line)]
    winery = next(filter(None, (_producer(line, wineries) for line in _with_titles_joined(titles))), None)
    places = [place for line in lines for place in regions.places(in_names=True).values_in(line)]
    place = max(places, key=lambda each: len(each.lineage), default=None)
    # Lines that name a grape or a place are kept before those that may be mottoes.
    rest = [
        line
        for line in titles
        if not regions.country(line) and f" {key(line)} " not in f" {key(winery or '')} "
    ]
    kept = sorted(rest, key=lambda line: rest.index(line) > 1 and not wine_signs(line))[:MAX_NAME_LINES]
    name = " ".join(line for line in rest if line in kept)
    if winery and (not name or regions.named(name)):
        name = f"{winery} {name}" if place is None or not regions.estates().get(winery) else winery
    return {
        "name": name.strip()[:200] or None,
        "winery": winery,
        "vintage": vintage,
        "non_vintage": False if vintage else None,
        "bottle_size_ml": _size(lines),
        "region": place.name if place and place.parent else None,
        "country": place.country.name if place else None,
    }


def _vintage(lines: Sequence[str]) -> int | None:
    candidates = []
    for before, line in zip(["", *lines], lines, strict=False):
        for year in map(int, _YEAR.findall(line)):
            is_said = bool(_VINTAGE_WORD.search(line))
            is_founding = _FOUNDING.search(fold(line)) or (
                line == str(year) and _FOUNDING.fullmatch(key(before))
            )
            if year <= today().year and (is_said or (year >= OLDEST_LIKELY_VINTAGE and not is_founding)):
                candidates.append((is_said, line == str(year), year))
    return max(candidates)[2] if candidates else None


def _size(lines: Sequence[str]) -> int | None:
    """Only a common size is believed: a camera reads "|750ml" as 1750."""
    for written in _SIZE.findall("\n".join(lines)):
        with suppress(ValueError):
            if (ml := amounts.bottle_ml(written)) in _COMMON_SIZES:
                return ml
    return None


def _is_a_title(line: str) -> bool:
    plain = fold(line).strip()
    is_dated = _FOUNDING.search(plain) and re.search(r"\d{4}", plain)
    return (
        sum(map(str.isalpha, line)) >= 3 and len(line) <= 60 and not (_SMALL_PRINT.search(plain) or is_dated)
    )


def _with_titles_joined(lines: Sequence[str]) -> list[str]:
    """A word like Château often has a line to itself."""
    return [
        f"{line} {following}".strip() if re.fullmatch(PRODUCER_WORD, line, re.IGNORECASE) else line
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
    ]


def _producer(line: str, wineries: Sequence[str]) -> str | None:
    is_a_firm = re.search(r".\b(?:winery|vineyards|estate|cellars|wines)$", line, re.IGNORECASE)
    return winery_in(line, wineries) or (line if is_a_firm else None)


def _cased(line: str) -> str:
    if not line.isupper():
        return line
    return re.sub(
        r"(?<= )(?:D[aeiou]s?|Della|Del|Y|Et|Und|Of|Von)(?= )|'S\b",
        lambda word: word[0].lower(),
        line.title(),
    )
