"""Bringing the collection into line with a file.

Each import is remembered as a list. A later export of that list sets the stock of the wines whose count has
changed in it, and leaves the others alone, so that a bottle drunk here meanwhile does not come back.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any, Literal

from sqlalchemy import select

from steward.cellar import names
from steward.cellar.collection import lookup, places, records, stock
from steward.cellar.collection.journal import Change
from steward.cellar.fields import today
from steward.cellar.results import IMPORTED
from steward.cellar.sheets.entries import Entry
from steward.cellar.sheets.formats import Format
from steward.cellar.sheets.reader import Sheet
from steward.cellar.tables import listings, movements, tastings
from steward.cellar.wine import Wine, described, identity_of, identity_text
from steward.core.calls.models import Result
from steward.core.errors import StewardError
from steward.core.i18n.messages import joined
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id

Mode = Literal["reconcile", "keep_missing", "add"]

# By default, CellarTracker's website exports only the rows on the screen.
ONE_SCREEN = 25
# People have one CellarTracker or Vivino cellar, but may have many sheets that share a wine.
SHARED_BY_EXPORTS = 0.01
SHARED_BY_SHEETS = 0.5


class Difference(Result):
    id: str
    wine: str
    before: int
    in_file: int | None
    after: int
    reason: str


class Import:
    def __init__(self, change: Change, sheet: Sheet, mode: Mode, currency: str) -> None:
        self.new_wines = 0
        self.bottles_added = 0
        self.bottles_removed = 0
        self.differences: list[Difference] = []
        self._change = change
        self._tx = change.tx
        self._sheet = sheet
        self._mode = mode
        self._currency = currency
        self._known = {wine.id: wine for wine in lookup.fetch(self._tx, lookup.WINES)}
        self._by_identity = {wine.identity: wine for wine in self._known.values()}
        self._spelt = {identity_text(wine): wine for wine in self._known.values()}
        self._damaged = [
            (names.with_wildcards(text), wine)
            for text, wine in self._spelt.items()
            if names.LOST_LETTER in text
        ]

    def run(self, progress: Callable[[int, int], None]) -> None:
        groups = _grouped(
            entry for entry in self._sheet.entries if entry.bottles.in_stock or not entry.bottles.pending
        )
        counts = {identity: _in_stock(entries) for identity, entries in groups.items()}
        list_id, earlier = _earlier_list(self._tx, self._sheet.format, counts, exactly=self._mode == "add")
        # Rows that were two wines when they were last imported may have been merged into one since.
        by_wine: dict[str, list[str]] = defaultdict(list)
        for identity, entries in groups.items():
            wine = (
                self._known[earlier[identity].wine_id]
                if identity in earlier
                else self._match(identity, entries[0])
            )
            by_wine[wine.id if wine else identity].append(identity)
        for done, (target, identities) in enumerate(by_wine.items(), 1):
            listed = [earlier[identity].quantity for identity in identities if identity in earlier]
            entries = [entry for identity in identities for entry in groups[identity]]
            wine_id = self._take(self._known.get(target), entries, sum(listed) if listed else None)
            for identity in identities if self._sheet.format.states_stock else []:
                if identity in earlier:
                    self._change.update(listings, earlier[identity].id, quantity=counts[identity])
                else:
                    self._change.insert(
                        listings,
                        wine_id=wine_id,
                        list_id=list_id,
                        identity=identity,
                        quantity=counts[identity],
                    )
            progress(done, len(by_wine))
        for listing in earlier.values():
            if listing.quantity and listing.wine_id not in by_wine:
                self._drop(listing)

    def _match(self, identity: str, entry: Entry) -> Wine | None:
        if identity in self._by_identity:
            return self._by_identity[identity]
        text = identity_text(described(entry.wine))
        fitting = [wine for pattern, wine in self._damaged if pattern.fullmatch(text)]
        if names.LOST_LETTER in text:
            fitting += [
                self._spelt[each] for each in filter(names.with_wildcards(text).fullmatch, self._spelt)
            ]
        return fitting[0] if len(fitting) == 1 else None

    def _take(self, wine: Wine | None, entries: Sequence[Entry], listed_before: int | None) -> str:
        values: dict[str, Any] = {}
        for entry in reversed(entries):
            values |= entry.wine
        if not records.window_holds(described(values), {}):
            del values["drink_window_start"]
        sources = dict.fromkeys([*values, "price"], IMPORTED) | entries[0].details.sources
        if wine:
            wine_id: str = wine.id
            records.complete(self._change, wine, values, sources)
            if self._sheet.format.states_stock:
                self._reconcile(wine, entries, listed_before)
        else:
            wine_id = self._create(values, sources, entries)
        _add_tastings(self._change, wine_id, entries)
        _add_consumed(self._change, wine_id, entries)
        return wine_id

    def _create(self, values: records.Values, sources: records.Sources, entries: Sequence[Entry]) -> str:
        self.new_wines += 1
        last, details = entries[-1].lot, entries[0].details
        paid = {"price": last.price, "currency": last.currency or details.currency or self._currency}
        wine_id = records.create(self._change, {**values, **paid}, sources)
        self._book_in(wine_id, entries, _in_stock(entries))
        self._place(wine_id, entries)
        # Steward's export knows the price paid last, which stands unless the rows' prices were edited.
        if details.price is not None and {entry.lot.price for entry in entries} & {None, details.price}:
            paid = {"price": details.price, "currency": details.currency or self._currency}
            records.write(self._change, lookup.wine(self._tx, wine_id), paid, sources)
        return wine_id

    def _reconcile(self, wine: Wine, entries: Sequence[Entry], listed_before: int | None) -> None:
        count = _in_stock(entries)
        if count == listed_before:
            after, reason = wine.quantity, "changed here, not in the file"
        elif self._mode == "add":
            after, reason = wine.quantity + count, "bought"
        else:
            after, reason = count, "set to the file's count"
        if after > wine.quantity:
            self._book_in(wine.id, entries, after - wine.quantity)
        elif after < wine.quantity:
            self._book_out(wine, wine.quantity - after)
        if count != listed_before and any(entry.place for entry in entries):
            self._place(wine.id, entries, instead=None if self._mode == "add" else wine)
        if after != wine.quantity or (count != after and self._mode != "add"):
            self._differ(wine, count, after, reason)

    def _drop(self, listing: Row) -> None:
        wine = self._known[listing.wine_id]
        held = stock.balance(self._tx, wine.id)
        is_one_screen = (
            self._sheet.format.program == "cellartracker" and len(self._sheet.entries) == ONE_SCREEN
        )
        # A wine in a row that could not be read only seems to be missing.
        if self._mode != "reconcile" or self._sheet.problems or is_one_screen:
            if held:
                self._differ(wine, None, held, "not in the file; kept, as the file may be incomplete")
            return
        self._change.update(listings, listing.id, quantity=0)
        if gone := min(held, listing.quantity):
            self._book_out(wine, gone)
            self._differ(wine, None, held - gone, "no longer in the file")

    def _book_in(self, wine_id: str, entries: Sequence[Entry], wanted: int) -> None:
        """Book the `wanted` bottles that the file lists as bought last."""
        held = sorted(
            (entry for entry in entries if entry.lot.quantity), key=lambda entry: entry.lot.bought or today()
        )
        surplus = _in_stock(held) - wanted
        self.bottles_added += wanted
        for (price, currency, day, store), alike in groupby(
            held, lambda entry: (entry.lot.price, entry.lot.currency, entry.lot.bought, entry.store)
        ):
            quantity = _in_stock(alike)
            surplus, quantity = max(0, surplus - quantity), quantity - surplus
            if quantity > 0:
                source = entries[0].details.sources.get("price", IMPORTED)
                stock.book_in(
                    self._change,
                    wine_id,
                    quantity,
                    price,
                    currency or self._currency,
                    day=day,
                    notes=store,
                    source=source,
                )

    def _book_out(self, wine: Wine, quantity: int) -> None:
        self.bottles_removed += quantity
        stock.book_out(
            self._change, wine, quantity, reason="correction", notes="Reconciled with an imported file."
        )

    def _place(self, wine_id: str, entries: Sequence[Entry], instead: Wine | None = None) -> None:
        if instead:
            places.free(self._change, instead, instead.quantity)
        for entry in entries:
            try:
                if entry.place and entry.lot.quantity:
                    places.put(self._change, wine_id, entry.place, entry.lot.quantity)
            except StewardError as error:
                self._sheet.warnings.append(
                    joined(f"Line {entry.line} is left without a place:", error.message)
                )

    def _differ(self, wine: Wine, in_file: int | None, after: int, reason: str) -> None:
        self.differences.append(
            Difference(
                id=wine.id,
                wine=wine.label,
                before=wine.quantity,
                in_file=in_file,
                after=after,
                reason=reason,
            )
        )


def _grouped(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[identity_of(described(entry.wine))].append(entry)
    return groups


def _in_stock(entries: Iterable[Entry]) -> int:
    return sum(entry.lot.quantity for entry in entries)


def _earlier_list(
    tx: Transaction, kind: Format, counts: dict[str, int], *, exactly: bool
) -> tuple[str, dict[str, Row]]:
    """The list that a file with these counts is a later export of, and what it said; or else a new list."""
    program = kind.program
    lists: dict[str, dict[str, Row]] = defaultdict(dict)
    if kind.states_stock:
        for listing in tx.all(select(listings).where(listings.c.list_id.startswith(program))):
            lists[listing.list_id][listing.identity] = listing

    def likeness(list_id: str) -> float:
        held = {
            identity: each.quantity
            for identity, each in lists[list_id].items()
            if each.quantity or identity in counts
        }
        if exactly:
            return held == counts
        return len(held.keys() & counts.keys()) / (len(held) or 1)

    best = max(lists, key=lambda list_id: (likeness(list_id), len(lists[list_id])), default=None)
    if best and likeness(best) >= (
        SHARED_BY_EXPORTS if program in ("cellartracker", "vivino") else SHARED_BY_SHEETS
    ):
        return best, lists[best]
    return f"{program}/{new_id()}", {}


def _add_tastings(change: Change, wine_id: str, entries: Sequence[Entry]) -> None:
    """But for those that are on record already."""
    if not (notes := [note for entry in entries for note in entry.details.tasting_notes]):
        return
    noted = change.tx.all(select(tastings).where(tastings.c.wine_id == wine_id))
    # A score without a date is the same as any earlier one like it.
    known = {(each.rating, each.notes, day) for each in noted for day in (each.tasted_at, None)}
    for note in notes:
        if (note.rating, note.notes, note.tasted_at) not in known:
            change.insert(
                tastings,
                wine_id=wine_id,
                rating=note.rating,
                notes=note.notes,
                tasted_at=note.tasted_at or today(),
            )


def _add_consumed(change: Change, wine_id: str, entries: Sequence[Entry]) -> None:
    """But for those that are on record already."""
    if not (consumed := [entry for entry in entries if entry.bottles.consumed]):
        return
    on_record: Counter[object] = Counter()
    for movement in change.tx.all(
        select(movements).where(movements.c.wine_id == wine_id, movements.c.movement_type == "out")
    ):
        on_record.update({movement.movement_date: movement.quantity, None: movement.quantity})
    for entry in consumed:
        on_record[entry.consumed_on] -= 1
        if on_record[entry.consumed_on] < 0:
            stock.book_consumed(
                change,
                wine_id,
                entry.lot._replace(quantity=1),
                entry.consumed_on,
                entry.consumed_why,
                entry.consumed_note,
            )
