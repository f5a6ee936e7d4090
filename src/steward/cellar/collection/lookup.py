"""Finding the one wine, winery or cellar that a caller means."""

from collections.abc import Sequence
from dataclasses import fields
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Executable,
    Select,
    Table,
    bindparam,
    func,
    or_,
    select,
    union_all,
)

from steward.cellar import names
from steward.cellar.collection import twins
from steward.cellar.knowledge import vocabulary
from steward.cellar.tables import cellars, wineries, wines
from steward.cellar.wine import FACTS, Description, Wine, identity_of
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Row, Transaction, prepared
from steward.core.text import clip, counted

MAX_CANDIDATES = 10
MAX_NAME_WORDS = 40
NEAR = 85
MAX_COMPARED = 1000

_COLUMNS = {**wines.c, "winery": wineries.c.name}
WINES = select(*(_COLUMNS[field.name] for field in fields(Wine))).outerjoin_from(
    wines, wineries, wineries.c.id == wines.c.winery_id
)
"""Narrow it, and give it to `fetch`."""

_BY_ID = prepared(WINES.where(wines.c.id == bindparam("id")))
_BY_IDS = WINES.where(wines.c.id.in_(bindparam("ids")))
_BY_IDENTITY = WINES.where(wines.c.identity == bindparam("identity"))
_SHARED_IDENTITIES = (
    select(wines.c.identity).group_by(wines.c.identity).having(func.count() > 1).correlate(None)
)
_WINERY_NAMES = select(wineries.c.id, wineries.c.name)
_SEPARATOR = "\x1e"
_NAMES = select(wines.c.id, wines.c.name_words)
_OTHERS = _NAMES.where(wines.c.id != bindparam("id"))


def _in_one_row(named: Select[str, str] | CompoundSelect[str, str]) -> Executable:
    """The ids as one text, and the names as another, since hundreds of rows are slow to fetch."""
    return select(*(func.aggregate_strings(column, _SEPARATOR) for column in named.subquery().c))


_ALL_NAMES = _in_one_row(_NAMES)
_OTHERS_OF_YEAR = _in_one_row(
    union_all(
        _OTHERS.where(wines.c.vintage == bindparam("vintage")), _OTHERS.where(wines.c.vintage.is_(None))
    )
)


def is_guessed(field: str) -> ColumnElement[bool]:
    """`Wine.is_guessed`, for a query."""
    return func.coalesce(wines.c.sources[field, "source"].as_string(), FACTS[0]).not_in(FACTS)


def fetch(tx: Transaction, query: Executable, values: dict[str, Any] | None = None) -> list[Wine]:
    return [Wine(*row) for row in tx.all(query, values)]


def wine(tx: Transaction, reference: str, field: str = "id") -> Wine:
    """By id, or by a name that fits one wine. A typo is only suggested, as the caller may mean to delete."""
    if found := by_id(tx, reference):
        return found
    words = names.loose(reference).split()[:MAX_NAME_WORDS] or [""]
    fitting = _with_words(tx, words) or _twins_named(tx, words) or _named_with_colour(tx, words)
    exact = [each for each in fitting if sorted(words) in _spellings(each)]
    if len(candidates := exact or fitting) == 1:
        return candidates[0]
    asked = repr(clip(reference, 80))
    if candidates:
        raise StewardError(
            "CONFLICT",
            f"{asked} fits {len(fitting)} wines.",
            joined("Give the id of one: ", _listed(fitting), ".", separator=""),
            page=joined("Give the whole name of one: ", _listed(fitting), ".", separator=""),
            field=field,
        )
    # On a page, the reference is an id from an old link, or else stands in the field that is marked.
    cause = by_audience(f"There is no wine {asked}.", page="There is no such wine.")
    if near := _nearest(tx, " ".join(words), tx.execute(_ALL_NAMES).one(), cutoff=75, limit=4):
        raise StewardError("NOT_FOUND", cause, _did_you_mean(_listed(near)), field=field)
    raise StewardError(
        "NOT_FOUND",
        cause,
        "Use list_wines to find its id.",
        terminal="Search for it with steward cellar list.",
        page="Search for it under Wines.",
        field=field,
    )


def by_id(tx: Transaction, wine_id: str) -> Wine | None:
    return next(iter(fetch(tx, _BY_ID, {"id": wine_id})), None)


def several(tx: Transaction, wine_ids: Sequence[str]) -> list[Wine]:
    found = {each.id: each for each in fetch(tx, _BY_IDS, {"ids": wine_ids})} if wine_ids else {}
    return [found[wine_id] for wine_id in wine_ids]


def in_stock(tx: Transaction) -> list[Wine]:
    return fetch(tx, WINES.where(wines.c.quantity > 0).order_by(wines.c.created_at))


def namesakes(tx: Transaction, description: Description) -> list[Wine]:
    return with_identity(tx, identity_of(description))


def with_identity(tx: Transaction, identity: str) -> list[Wine]:
    return fetch(tx, _BY_IDENTITY, {"identity": identity})


def duplicate_of(tx: Transaction, edited: Wine) -> Wine | None:
    """The wine that this one could not be told from, if it were saved so."""
    others = (each for each in namesakes(tx, edited) if each.id != edited.id)
    return next((each for each in others if not twins.differ(each, edited)), None)


def same_wine(namesakes: Sequence[Wine], description: Description) -> Wine | None:
    """The wine that new bottles belong to."""
    fitting = twins.fitting(namesakes, description)
    if len(fitting) > 1:
        raise StewardError(
            "CONFLICT",
            joined(f"That could be {len(fitting)} wines: ", _listed(fitting), ".", separator=""),
            "Give its wine_type or region.",
            terminal="Give its --type or --region.",
            page="Give its type or region.",
            field="wine_type",
        )
    return next(iter(fitting), None)


def near_matches(tx: Transaction, subject: Wine) -> list[Wine]:
    """Other wines that may be this one under another spelling."""
    others = _OTHERS_OF_YEAR
    if not subject.vintage:
        # Any year may fit, so only those that share a long word are compared.
        longest = sorted(subject.name_words.split(), key=len)[-2:]
        shares_one = or_(*(wines.c.name_words.contains(word, autoescape=True) for word in longest))
        others = _in_one_row(_OTHERS.where(shares_one).limit(MAX_COMPARED))
    named = tx.execute(others, {"id": subject.id, "vintage": subject.vintage}).one()
    return _nearest(tx, subject.name_words, named, NEAR, limit=3)


def winery_names(tx: Transaction) -> dict[str, str]:
    """By id."""
    return {row[0]: row[1] for row in tx.all(_WINERY_NAMES)}


def winery(tx: Transaction, reference: str, field: str = "id") -> Row:
    cause = by_audience(f"There is no winery {clip(reference, 80)!r}.", page="There is no such winery.")
    next_step = by_audience(
        "Use list_wineries to see them.",
        terminal="Search for its name with steward cellar list.",
        page="Try its name in the search box.",
    )
    return _named(tx, wineries, reference, field, cause, next_step)


def cellar(tx: Transaction, reference: str, field: str = "id") -> Row:
    cause = by_audience(f"There is no cellar {clip(reference, 80)!r}.", page="There is no such rack.")
    next_step = by_audience(
        "Use list_cellars to see them.",
        terminal="To see where a wine lies, run steward cellar show.",
        page="Yours are under Racks.",
    )
    return _named(tx, cellars, reference, field, cause, next_step)


def with_id(name: str, row_id: str) -> str:
    """A page has no use for the id."""
    return by_audience(f"{name} (id {row_id})", page=name)


def _named(tx: Transaction, table: Table, reference: str, field: str, cause: str, next_step: str) -> Row:
    """By id or by name. Names that hold the reference are offered in place of `next_step`."""
    if found := by_id_or_name(tx, table, reference):
        return found
    holds_words = table.c.key.contains(names.key(reference), autoescape=True)
    near = tx.all(select(table).where(holds_words).limit(MAX_CANDIDATES))
    offers = joined(*(with_id(each.name, each.id) for each in near), separator="; ")
    raise StewardError("NOT_FOUND", cause, _did_you_mean(offers) if near else next_step, field=field)


def free_name(tx: Transaction, table: Table, name: str, own_id: str | None = None) -> dict[str, Any]:
    """The columns that give a winery or a cellar this name, which no other may have."""
    if (other := by_id_or_name(tx, table, name)) and other.id != own_id:
        raise StewardError(
            "CONFLICT",
            joined(with_id(other.name, other.id), "exists already."),
            "Use it, or choose another name.",
            field="name",
        )
    return {"name": name, "key": names.key(name)}


def by_id_or_name(tx: Transaction, table: Table, reference: str) -> Row | None:
    return tx.first(_by_id_or_key(table), {"id": reference, "key": names.key(reference)})


@cache
def _by_id_or_key(table: Table) -> CompoundSelect[Any]:
    return union_all(*(select(table).where(table.c[name] == bindparam(name)) for name in ("id", "key")))


def _nearest(tx: Transaction, words: str, named: Row, cutoff: int, limit: int) -> list[Wine]:
    """Among the wines of a query `_in_one_row`."""
    if not any(named):
        return []
    from rapidfuzz import fuzz, process

    ids, choices = (text.split(_SEPARATOR) for text in named)
    best = process.extract(words, choices, scorer=fuzz.token_set_ratio, score_cutoff=cutoff, limit=limit)
    return several(tx, [ids[index] for _, _, index in best])


def _with_words(tx: Transaction, words: Sequence[str]) -> list[Wine]:
    has_words = (wines.c.name_words.contains(f" {word} ", autoescape=True) for word in words)
    return fetch(tx, WINES.where(*has_words).order_by(wines.c.name_words))


def _named_with_colour(tx: Transaction, words: Sequence[str]) -> list[Wine]:
    colours = set(filter(None, map(vocabulary.type_called, words)))
    name = [word for word in words if not vocabulary.type_called(word)]
    return [each for each in _with_words(tx, name) if {each.wine_type} == colours] if name and colours else []


def _twins_named(tx: Transaction, words: Sequence[str]) -> list[Wine]:
    """By name and by what tells them apart, as in "hermitage 2015 blanc"."""
    return [
        each
        for each in fetch(tx, WINES.where(wines.c.identity.in_(_SHARED_IDENTITIES)))
        if all(
            word in names.loose(twins.told_apart(each)).split()
            or (each.wine_type and vocabulary.type_named(word) == each.wine_type)
            for word in words
        )
    ]


def _spellings(candidate: Wine) -> list[list[str]]:
    full_name = names.full_name(candidate.name, candidate.winery)
    texts = (full_name, f"{candidate.vintage or 'NV'} {full_name}", candidate.label)
    return [sorted(names.loose(text).split()) for text in texts]


def _listed(candidates: Sequence[Wine]) -> str:
    identities = [each.identity for each in candidates]
    shown = []
    for each in candidates[:MAX_CANDIDATES]:
        label = twins.told_apart(each) if identities.count(each.identity) > 1 else each.label
        shown.append(by_audience(f"{label} (id {each.id}, {counted(each.quantity, 'bottle')})", page=label))
    return joined(*shown, "…" if len(candidates) > MAX_CANDIDATES else "", separator="; ")


def _did_you_mean(offers: str) -> str:
    return joined("Did you mean ", offers, "?", separator="")
