"""The columns of a wine that follow from the rest, and the rules that must hold after any change."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate, combinations
from statistics import fmean
from typing import Any, NamedTuple

from sqlalchemy import Integer, Select, Table, bindparam, case, func, literal_column, select, union_all

from steward.cellar import names
from steward.cellar.collection import twins
from steward.cellar.collection.lookup import WINES, fetch, with_identity
from steward.cellar.knowledge import grapes, inference
from steward.cellar.tables import locations, movements, orders, tastings, wines
from steward.cellar.wine import Wine, identity_of
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience
from steward.core.settings import Settings
from steward.core.storage.database import Transaction
from steward.core.text import counted

BATCH_SIZE = 500
# PostgreSQL refuses an index entry of over 2,700 bytes.
MAX_INDEXED_BYTES = 2000
PLACE_MARK, GRAPE_MARK = "|", ";"
SIGNED_QUANTITY = case((movements.c.movement_type == "in", movements.c.quantity), else_=-movements.c.quantity)


class Parts(NamedTuple):
    """What a wine's rows in the other tables amount to."""

    ledger: list[int]
    placed: list[int]
    ordered: list[int]
    ratings: list[float]
    """0 for a tasting without one."""


def _part(position: int, table: Table, value: Any) -> Select[str, int, Any, Any]:
    """The values for the list at that position of `Parts`."""
    values = table.c.wine_id, literal_column(str(position), Integer), value, table.c.created_at
    return select(*values).where(table.c.wine_id.in_(bindparam("ids")))


_WINES = WINES.where(wines.c.id.in_(bindparam("ids")))
_PARTS = union_all(
    _part(0, movements, SIGNED_QUANTITY),
    _part(1, locations, locations.c.quantity),
    _part(2, orders, orders.c.quantity),
    _part(3, tastings, func.coalesce(tastings.c.rating, 0)),
).order_by(literal_column("4"), literal_column("3").desc())
_STORE = wines.update().where(wines.c.id == bindparam("wine"))
_SHARED = (
    select(wines.c.identity)
    .where(wines.c.identity.in_(bindparam("identities")))
    .group_by(wines.c.identity)
    .having(func.count() > 1)
)


def refresh(tx: Transaction, wine_ids: Collection[str]) -> None:
    """Store what follows for these wines."""
    ids, rows = list(wine_ids), []
    for start in range(0, len(ids), BATCH_SIZE):
        batch = {"ids": ids[start : start + BATCH_SIZE]}
        parts: dict[str, list[Any]] = defaultdict(lambda: [[] for _ in Parts._fields])
        for wine_id, position, value, _ in tx.all(_PARTS, batch):
            # In a union with ratings, PostgreSQL gives counts as floats too.
            parts[wine_id][position].append(value if value % 1 else int(value))
        for wine in fetch(tx, _WINES, batch):
            rows.append({"wine": wine.id, **columns(wine, Parts(*parts[wine.id]))})
    if rows:
        tx.execute(_STORE, rows)
    for start in range(0, len(rows), BATCH_SIZE):
        identities = [row["identity"] for row in rows[start : start + BATCH_SIZE]]
        for identity in tx.scalars(_SHARED, {"identities": identities}):
            refuse_duplicates(with_identity(tx, identity))


def columns(wine: Wine, parts: Parts) -> dict[str, Any]:
    return tallies(wine, parts) | words(wine)


def parts_in(rows: Callable[[Table], Sequence[Mapping[str, Any]]]) -> Parts:
    """From one wine's rows of each table, the oldest first."""
    return Parts(
        ledger=[signed(each) for each in rows(movements)],
        placed=[each["quantity"] for each in rows(locations)],
        ordered=[each["quantity"] for each in rows(orders)],
        ratings=[each["rating"] or 0 for each in rows(tastings)],
    )


def refresh_all(tx: Transaction, settings: Settings) -> None:
    refresh(tx, tx.scalars(select(wines.c.id)))


@cache
def of(table: Table) -> frozenset[str]:
    return frozenset(column.name for column in table.columns if column.info.get("derived"))


def signed(movement: Mapping[str, Any]) -> int:
    return int(movement["quantity"] if movement["movement_type"] == "in" else -movement["quantity"])


def tallies(wine: Wine, parts: Parts) -> dict[str, Any]:
    """The derived columns, but for the `words`."""
    ledger, placed, ordered, ratings = parts
    return {
        "quantity": _stock(wine, ledger, sum(placed)),
        "on_order": sum(ordered) or None,
        "absence": _absence(wine, ledger, ordered, bool(ratings)),
        "rating": round(fmean(filter(None, ratings)), 2) if any(ratings) else None,
        "identity": identity_of(wine),
        "incomplete": bool(missing_fields(wine)),
    }


def missing_fields(wine: Wine) -> list[str]:
    """What a wine lacks to be complete. One without a vintage has no year to count a window from."""
    wanted = ["winery", "wine_type", "grapes", "region", "country"]
    if not wine.non_vintage:
        wanted += ["vintage", "drink_window_start", "drink_window_end"]
    return [] if wine.wine_type == "spirit" else [field for field in wanted if not getattr(wine, field)]


def _stock(wine: Wine, ledger: Sequence[int], placed: int) -> int:
    if min(accumulate(ledger, initial=0)) < 0:
        raise StewardError(
            "CONFLICT",
            f"More bottles of {wine.label} would have gone out than came in.",
            "Book the missing bottles in first.",
        )
    if placed > sum(ledger):
        raise StewardError(
            "CONFLICT",
            f"{wine.label} would have {counted(placed, 'bottle')} placed and {sum(ledger)} in stock.",
            "Take some out of their places first.",
        )
    return sum(ledger)


def _absence(wine: Wine, ledger: Sequence[int], ordered: Sequence[int], is_tasted: bool) -> str | None:
    if sum(ledger):
        return None
    return (
        "on_order" if ordered else "wished" if wine.wished else "tasted" if is_tasted and not ledger else None
    )


def words(wine: Wine) -> dict[str, str]:
    """What searches look in: `2015 lynch bages red | pauillac | medoc | bordeaux | ; merlot ;`."""
    name = names.loose(wine.label)
    region = inference.locate(wine)
    lineage = [each.name for each in region.lineage] if region else []
    places = _marked(PLACE_MARK, wine.region, wine.country, *lineage)
    known = grapes.named_in(" , ".join(wine.grapes)) or inference.grapes_in_name(wine.name)
    varieties = _marked(GRAPE_MARK, *wine.grapes, *[grape.name for grape in known])
    searched = f" {inference.repaired(name)} {wine.wine_type or ''} {places} {varieties}"
    return {"name_words": _indexable(f" {name} "), "search_words": _indexable(searched)}


@lru_cache(names.NAMES_CACHED)
def _marked(mark: str, *texts: str | None) -> str:
    phrases = dict.fromkeys(names.loose(text) for text in texts if text)
    return mark + "".join(f" {phrase} {mark}" for phrase in phrases)


def _indexable(text: str) -> str:
    return text.encode()[:MAX_INDEXED_BYTES].decode(errors="ignore")


def refuse_duplicates(namesakes: Sequence[Wine]) -> None:
    for one, other in combinations(namesakes, 2):
        if not twins.differ(one, other):
            raise StewardError(
                "CONFLICT",
                by_audience(
                    f"Two wines ({one.id} and {other.id}) would both be {one.label}.",
                    page=f"Two wines would both be {one.label}.",
                ),
                "If they are one wine, use merge_wines.",
                terminal="If they are one wine, merge them on its page, in steward serve.",
                page="If they are one wine, merge them under Edit.",
            )
