"""Bringing the collection into line with a file.

Each import is remembered as a list. A later export of that list sets the stock of the wines whose count has
changed in it, and leaves the others alone, so that a bottle drunk here meanwhile does not come back.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any

from steward.cellar import names
from steward.cellar.collection import orders, places, records, stock, twins
from steward.cellar.collection.editor import Editor, Record
from steward.cellar.collection.stock import Lot
from steward.cellar.fields import WineFields, rated, today
from steward.cellar.results import IMPORTED
from steward.cellar.sheets.entries import Entry
from steward.cellar.sheets.formats import Format
from steward.cellar.sheets.reader import UNCLEAR_TWIN, Sheet
from steward.cellar.sheets.report import Difference, Mode
from steward.cellar.tables import listings, locations, movements, tastings, wines
from steward.cellar.wine import Wine, described, identity_text
from steward.core.errors import StewardError
from steward.core.i18n.messages import joined
from steward.core.storage.ownership import new_id

# By default, CellarTracker's website exports only the rows on the screen.
ONE_SCREEN = 25
# People have one CellarTracker or Vivino cellar, but may have many sheets that share a wine.
SHARED_BY_EXPORTS = 0.01
SHARED_BY_SHEETS = 0.5
WINES_PER_REPORT = 100
ORDERS = "orders"
"""The list that remembers what the last export had on order."""

_IMPORTED = dict.fromkeys([*WineFields.model_fields, "estimated_value"], IMPORTED)
_QUANTITY = attrgetter("lot.quantity")
_PURCHASE = attrgetter("lot.price", "lot.currency", "lot.bought", "lot.merchant")


class Import:
    def __init__(self, change: Editor, sheet: Sheet, mode: Mode, currency: str, *, again: bool) -> None:
        self.new_wines = 0
        self.bottles_added = 0
        self.bottles_removed = 0
        self.differences: list[Difference] = []
        self._change = change
        self._sheet = sheet
        self._mode = mode
        self._currency = currency
        self._again = again
        self._today = today()
        self.is_repeated = False
        """Whether the file is a purchase that was added before."""
        self._known = {row["id"]: change.wine(row["id"]) for row in change.rows(wines)}
        self._by_identity: dict[str, list[Wine]] = defaultdict(list)
        for wine in self._known.values():
            self._by_identity[wine.identity].append(wine)

    def run(self, progress: Callable[[int, int], None]) -> None:
        groups = _grouped(
            entry for entry in self._sheet.entries if entry.bottles.in_stock or not entry.bottles.pending
        )
        counts = {identity: _in_stock(entries) for identity, entries in groups.items()}
        list_id, earlier = _earlier_list(
            self._change, self._sheet.format, counts, exactly=self._mode == "add"
        )
        if self._mode == "add" and self._again:
            list_id, earlier = _new_list(self._sheet.format)
        self.is_repeated = self._mode == "add" and bool(earlier)
        # Rows that were two wines when they were last imported may have been merged into one since.
        by_wine: dict[str, list[str]] = defaultdict(list)
        unclear: list[Entry] = []
        untyped: list[Entry] = []
        for identity, entries in groups.items():
            as_listed = self._as_listed(earlier.get(identity), entries)
            fitting = as_listed or self._matches(entries, by_wine)
            if len(fitting) > 1:
                unclear += entries
            elif fitting and not as_listed and twins.other_colour(fitting[0], described(_values(entries))):
                untyped += entries
            else:
                by_wine[fitting[0].id if fitting else identity].append(identity)
        self._sheet.refuse(unclear, UNCLEAR_TWIN)
        self._sheet.refuse(untyped, "your wine of that name is likely of another colour; set its type first")
        taken: dict[str, str] = {}
        for done, (target, identities) in enumerate(by_wine.items(), 1):
            listed = [
                earlier[each]["quantity"]
                for each in identities
                if each in earlier and earlier[each]["wine_id"] == target
            ]
            entries = [entry for identity in identities for entry in groups[identity]]
            wine_id = self._take(self._known.get(target), entries, sum(listed) if listed else None)
            taken |= dict.fromkeys(identities, wine_id)
            for identity in identities if self._sheet.format.states_stock else []:
                if identity in earlier:
                    self._change.update(
                        listings, earlier[identity]["id"], wine_id=wine_id, quantity=counts[identity]
                    )
                else:
                    self._change.insert(
                        listings,
                        wine_id=wine_id,
                        list_id=list_id,
                        identity=identity,
                        quantity=counts[identity],
                    )
            if done % WINES_PER_REPORT == 0 or done == len(by_wine):
                progress(done, len(by_wine))
        for listing in earlier.values():
            if listing["quantity"] and listing["wine_id"] not in by_wine:
                self._drop(listing, is_reused=listing["identity"] in taken)
        if self._sheet.format.states_orders:
            self._take_orders(taken)

    def _as_listed(self, listing: Record | None, entries: Sequence[Entry]) -> list[Wine]:
        """The wine that these rows were last time, unless they now say that they are another."""
        if listing is None:
            return []
        wine = self._known[listing["wine_id"]]
        edited: dict[str, Any] = {
            field: None
            for field in ("wine_type", "region")
            if wine.sources.get(field, {"source": ""})["source"] != "imported"
        }
        is_other = twins.conflict(replace(wine, **edited), described(_values(entries)))
        return [] if is_other and wine.identity == entries[0].identity else [wine]

    def _matches(self, entries: Sequence[Entry], claimed: Container[str]) -> list[Wine]:
        if not self._known:
            return []
        row = described(_values(entries))
        if namesakes := self._by_identity.get(identity := entries[0].identity.partition("/")[0]):
            if entries[0].identity == identity:
                return twins.fitting(namesakes, row)
            return [each for each in namesakes if each.id not in claimed and not twins.differ(each, row)]
        text = identity_text(row)
        bottling = text.partition("|")[2]
        fitting = [wine for pattern, wine in self._damaged.get(bottling, ()) if pattern.fullmatch(text)]
        if names.LOST_LETTER in text:
            spelt = self._spelt.get(bottling, {})
            fitting += [spelt[each] for each in filter(names.with_wildcards(text).fullmatch, spelt)]
        return fitting if len(fitting) == 1 else []

    @cached_property
    def _spelt(self) -> dict[str, dict[str, Wine]]:
        """The known wines by vintage and size, and then by the text of their identity."""
        spelt: dict[str, dict[str, Wine]] = defaultdict(dict)
        for wine in self._known.values():
            text = identity_text(wine)
            spelt[text.partition("|")[2]][text] = wine
        return spelt

    @cached_property
    def _damaged(self) -> dict[str, list[tuple[re.Pattern[str], Wine]]]:
        return {
            bottling: [
                (names.with_wildcards(text), wine)
                for text, wine in spelt.items()
                if names.LOST_LETTER in text
            ]
            for bottling, spelt in self._spelt.items()
        }

    def _take(self, wine: Wine | None, entries: Sequence[Entry], listed_before: int | None) -> str:
        values = _values(entries)
        sources = _IMPORTED | entries[0].details.sources
        if wine:
            wine_id = wine.id
            records.complete(self._change, wine, values, sources)
            self._revalue(wine, values, sources)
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
        dated = {"valued_on": today()} if "estimated_value" in values else {}
        wine_id = records.create(self._change, {**dated, **values, **paid}, sources)
        self._book_in(wine_id, entries, _in_stock(entries))
        self._place(wine_id, entries)
        # Steward's export knows the price paid last, which stands unless the rows' prices were edited.
        if details.price is not None and {entry.lot.price for entry in entries} & {None, details.price}:
            paid = {"price": details.price, "currency": details.currency or self._currency}
            records.write(self._change, self._change.wine(wine_id), paid, sources)
        return wine_id

    def _revalue(self, wine: Wine, values: records.Values, sources: records.Sources) -> None:
        """A value that was typed gives way only to one that is dated later."""
        valued = {field: values[field] for field in records.VALUATION if field in values}
        if not valued or all(getattr(wine, field) == value for field, value in valued.items()):
            return
        if "valued_on" in valued and wine.valued_on and not wine.is_guessed("estimated_value"):
            is_newer = valued["valued_on"] > wine.valued_on
        else:
            is_newer = wine.sources.get("estimated_value", {"source": ""})["source"] != "typed"
        if is_newer:
            records.write(self._change, self._change.wine(wine.id), valued, sources)

    def _take_orders(self, taken: dict[str, str]) -> None:
        """As with stock, a count that is unchanged in the file is left alone: it may be received here."""
        earlier = {each["wine_id"]: each for each in self._change.rows(listings) if each["list_id"] == ORDERS}
        pending = _grouped(entry for entry in self._sheet.entries if entry.bottles.pending)
        lots: dict[str, list[Lot]] = {wine_id: [] for wine_id in taken.values() if wine_id in earlier}
        for identity, entries in pending.items():
            if not (wine_id := taken.get(identity)):
                values, fitting = _values(entries), self._matches(entries, ())
                wine_id = fitting[0].id if fitting else self._create(values, _IMPORTED, entries)
            lots.setdefault(wine_id, []).extend(
                entry.lot._replace(quantity=entry.bottles.pending) for entry in entries
            )
        for wine_id, ordered in lots.items():
            count, listing = sum(lot.quantity for lot in ordered), earlier.get(wine_id)
            if listing and listing["quantity"] == count:
                continue
            orders.bring_to(self._change, wine_id, ordered)
            if listing:
                self._change.update(listings, listing["id"], quantity=count)
            else:
                self._change.insert(
                    listings, wine_id=wine_id, list_id=ORDERS, identity=wine_id, quantity=count
                )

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
        is_news, is_whole = count != listed_before, count == after and self._mode != "add"
        if any(entry.place for entry in entries) and (
            is_news or (is_whole and not self._change.rows(locations, wine_id=wine.id))
        ):
            self._place(wine.id, entries, instead=None if self._mode == "add" else wine)
        # A price that was corrected here stands against a row that says nothing new.
        may_correct = is_news or wine.sources.get("price", {"source": ""})["source"] != "typed"
        if (
            is_whole
            and stock.price_as(self._change, wine.id, [entry.lot for entry in entries], may_correct)
            and after == wine.quantity
        ):
            self._differ(wine, count, after, "priced as in the file")
        if after != wine.quantity or (count != after and self._mode != "add"):
            self._differ(wine, count, after, reason)

    def _drop(self, listing: Record, *, is_reused: bool) -> None:
        wine = self._known[listing["wine_id"]]
        held = stock.balance(self._change, wine.id)
        is_one_screen = (
            self._sheet.format.program == "cellartracker" and len(self._sheet.entries) == ONE_SCREEN
        )
        # A wine in a row that could not be read only seems to be missing.
        if self._mode != "reconcile" or self._sheet.problems or is_one_screen:
            if held:
                self._differ(wine, None, held, "not in the file; kept, as the file may be incomplete")
            return
        if not is_reused:
            self._change.update(listings, listing["id"], quantity=0)
        if gone := min(held, listing["quantity"]):
            self._book_out(wine, gone)
            self._differ(wine, None, held - gone, "no longer in the file")

    def _book_in(self, wine_id: str, entries: Sequence[Entry], wanted: int) -> None:
        """Book the `wanted` bottles that the file lists as bought last."""
        held = [entry for entry in entries if entry.lot.quantity]
        held.sort(key=lambda entry: entry.lot.bought or self._today)
        surplus = _in_stock(held) - wanted
        self.bottles_added += wanted
        for (price, currency, day, merchant), alike in groupby(held, _PURCHASE):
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
                    day=day or self._today,
                    merchant=merchant,
                    # Programs written for the first release look for the shop here.
                    notes=merchant,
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
        groups[entry.identity].append(entry)
    return groups


def _values(entries: Sequence[Entry]) -> dict[str, Any]:
    """What the rows of one wine say of it. The first wins."""
    values: dict[str, Any] = {}
    for entry in reversed(entries):
        values |= entry.wine
    if len(entries) > 1 and not records.window_holds(described(values), {}):
        del values["drink_window_start"]
    return values


def _in_stock(entries: Iterable[Entry]) -> int:
    return sum(map(_QUANTITY, entries))


def _earlier_list(
    change: Editor, kind: Format, counts: dict[str, int], *, exactly: bool
) -> tuple[str, dict[str, Record]]:
    """The list that a file with these counts is a later export of, and what it said; or else a new list."""
    program = kind.program
    lists: dict[str, dict[str, Record]] = defaultdict(dict)
    if kind.states_stock:
        for listing in change.rows(listings):
            if listing["list_id"].startswith(program):
                lists[listing["list_id"]][listing["identity"]] = listing.copy()

    def likeness(list_id: str) -> float:
        held = {
            identity: each["quantity"]
            for identity, each in lists[list_id].items()
            if each["quantity"] or identity in counts
        }
        if exactly:
            return held == counts
        return len(held.keys() & counts.keys()) / (len(held) or 1)

    best = max(lists, key=lambda list_id: (likeness(list_id), len(lists[list_id])), default=None)
    if best and likeness(best) >= (
        SHARED_BY_EXPORTS if program in ("cellartracker", "vivino") else SHARED_BY_SHEETS
    ):
        return best, lists[best]
    return _new_list(kind)


def _new_list(kind: Format) -> tuple[str, dict[str, Record]]:
    return f"{kind.program}/{new_id()}", {}


def _add_tastings(change: Editor, wine_id: str, entries: Sequence[Entry]) -> None:
    """But for those that are on record already."""
    if not (notes := [note for entry in entries for note in entry.details.tasting_notes]):
        return
    noted = change.rows(tastings, wine_id=wine_id)
    # A score without a date is the same as any earlier one like it.
    known = {(each["rating"], each["notes"], day) for each in noted for day in (each["tasted_at"], None)}
    for note in notes:
        if (rated(note.rating)["rating"], note.notes, note.tasted_at) not in known:
            change.insert(
                tastings,
                wine_id=wine_id,
                **rated(note.rating),
                company=note.company,
                notes=note.notes,
                tasted_at=note.tasted_at or today(),
            )


def _add_consumed(change: Editor, wine_id: str, entries: Sequence[Entry]) -> None:
    """But for those that are on record already."""
    if not (consumed := [entry for entry in entries if entry.bottles.consumed]):
        return
    on_record: Counter[object] = Counter()
    for movement in change.rows(movements, wine_id=wine_id):
        if movement["movement_type"] == "out":
            on_record.update(dict.fromkeys((movement["movement_date"], None), movement["quantity"]))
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
