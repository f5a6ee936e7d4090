"""Building a catalogue from hits, and deciding whether it may take the last one's place."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.heavy import giving_way
from steward.core.i18n.messages import _, as_data, joined, ngettext
from steward.grocery.catalogue import schema
from steward.grocery.catalogue.reader import Catalogue, catalogue_at, newest_catalogue
from steward.grocery.catalogue.rows import LEVEL_SEPARATOR, Row, Rows, plain
from steward.grocery.catalogue.snapshots import Snapshots, reading
from steward.grocery.products.hits import Hit, at_store

SMALLEST_SHARE = 0.8
"""Of the last catalogue. Stores do not shrink by more in a day, but broken fetches do."""

MAX_CATEGORY_LEVELS, MAX_CATEGORY_CHARACTERS = 10, 1000
TOO_DEEP = _(
    "A product is left out if its category has over {levels} levels or {characters:,} characters.",
    levels=MAX_CATEGORY_LEVELS,
    characters=MAX_CATEGORY_CHARACTERS,
)

_LOSSES: dict[str, Callable[[int], str]] = {
    "aisles": lambda percent: _("Only {percent} in 100 products came with an aisle.", percent=percent),
    "nutrition": lambda percent: _(
        "Only {percent} in 100 products came with nutrition facts.", percent=percent
    ),
}
_PRODUCTS_PER_WRITE = 100
_ROWS_PER_STATEMENT = 50
_SPECIAL_VALUES = {
    # Binding None is several times slower than binding a number or a text, and this table has most rows.
    "nutrition_facts": "?, ?, ?, nullif(?, ''), nullif(?, -1), ?, ?",
    "_ranking": "NULL, ?, ?, ?, ?, ?, ?, ?",
}


class Builder:
    def __init__(self, snapshots: Snapshots, database: sqlite3.Connection, store: str) -> None:
        self.store = store
        self.unusable = 0
        """Hits of this store with no id or no name."""
        self.too_deep = 0
        """Those of them whose category is past the limits."""
        self.other_stores: Counter[str] = Counter()
        self._snapshots = snapshots
        self._database = database
        self._rows = Rows()
        self._seen: set[str] = set()
        database.executescript(f"{schema.TABLES}{schema.PRIVATE_TABLES}PRAGMA user_version={schema.FORMAT}")

    @property
    def count(self) -> int:
        return len(self._seen)

    @giving_way()
    def add(self, hits: Iterable[Hit]) -> None:
        for any_hit in hits:
            product_id = any_hit.get("productId") or any_hit.get("productID")
            if (hit := at_store(any_hit, self.store)) is None and product_id:
                self.other_stores[any_hit.get("storeNumber", "")] += 1
            elif not (hit and product_id and (name := _name_of(hit))):
                self.unusable += 1
            elif any(map(_is_too_deep, hit.get("categories", {}).values())):
                self.unusable += 1
                self.too_deep += 1
            elif product_id not in self._seen:
                self._seen.add(product_id)
                self._rows.add(product_id, name, hit)
                if self.count % _PRODUCTS_PER_WRITE == 0:
                    self._write()

    def publish(self, source: str, expected: int, warnings: Iterable[str] = ()) -> Catalogue:
        self._refuse_if_much_smaller()
        self._write()
        self._write_summaries()
        self._database.executescript(schema.FINISHING)
        notes = [*warnings, *self._losses(source)]
        if self.count < expected:
            notes.append(
                ngettext(
                    "This catalogue has {found:,} of {count:,} product.",
                    "This catalogue has {found:,} of {count:,} products.",
                    expected,
                    found=self.count,
                )
            )
            if self.unusable:
                notes.append(
                    ngettext(
                        "{count:,} record could not be read.",
                        "{count:,} records could not be read.",
                        self.unusable,
                    )
                )
        warning = joined(*notes, TOO_DEEP if self.too_deep else "")
        self._database.execute("INSERT INTO _warning VALUES (?)", [json.dumps(as_data(warning))])
        self._database.execute(
            "INSERT INTO _edition VALUES"
            " (?, ?, ?, ?, ?, EXISTS (SELECT 1 FROM products WHERE allergen_source IS NOT NULL), ?)",
            (self.store, clock.now().isoformat(), source, self.count, expected, str(warning) or None),
        )
        return catalogue_at(self._snapshots.publish(self._database))

    def _refuse_if_much_smaller(self) -> None:
        if not self.count and self.too_deep:
            raise StewardError("TOO_LARGE", TOO_DEEP, _("No other product came."))
        if not self.count:
            raise StewardError(
                "NOT_FOUND",
                _("No readable product of store {store} came.", store=self.store),
                "Run: steward grocery check",
                page=_("Try again later."),
            )
        if (last := newest_catalogue(self._snapshots)) and self.count < SMALLEST_SHARE * last.product_count:
            cause = ngettext(
                "Only {count:,} product came, so store {store} keeps its catalogue of {last:,}.",
                "Only {count:,} products came, so store {store} keeps its catalogue of {last:,}.",
                self.count,
                store=self.store,
                last=last.product_count,
            )
            raise StewardError(
                "CONFLICT",
                cause,
                f"If the smaller one is right, first run: steward grocery clear {self.store}",
                page=_("Try again later."),
            )

    def _losses(self, source: str) -> Iterator[str]:
        """A site that renames a field still answers. The best share is kept, so that the warning stays."""
        now, before = _coverage(self._database), {}
        if last := newest_catalogue(self._snapshots):
            with suppress(sqlite3.Error), reading(last.path) as database:
                before = _coverage(database)
                before |= dict(map(tuple, database.execute("SELECT what, share FROM _coverage")))
        for what, share in now.items():
            best = max(share, before.get(what) or 0)
            self._database.execute("INSERT INTO _coverage VALUES (?, ?)", [what, best])
            if source != "file" and (share < best / 2 or (source == "products_v2" and not share)):
                yield _LOSSES[what](round(100 * share))

    def _write(self) -> None:
        for table, rows in self._rows.pending.items():
            if rows:
                self._insert(table, rows)
                rows.clear()

    def _insert(self, table: str, rows: list[Row]) -> None:
        """Many rows to a statement, which is much quicker than one statement run for each."""
        values = f"({_SPECIAL_VALUES.get(table) or ', '.join('?' * len(rows[0]))})"
        many = f"INSERT INTO {table} VALUES {', '.join([values] * _ROWS_PER_STATEMENT)}"
        batched = len(rows) - len(rows) % _ROWS_PER_STATEMENT
        for start in range(0, batched, _ROWS_PER_STATEMENT):
            self._database.execute(many, [*chain.from_iterable(rows[start : start + _ROWS_PER_STATEMENT])])
        self._database.executemany(f"INSERT INTO {table} VALUES {values}", rows[batched:])

    def _write_summaries(self) -> None:
        counts: Counter[tuple[str, ...]] = Counter()
        for path, count in self._rows.paths.items():
            names = tuple(path.split(LEVEL_SEPARATOR)) if path else ()
            counts.update({names[: level + 1]: count for level in range(len(names))})
        self._database.executemany(
            "INSERT OR IGNORE INTO categories VALUES (?, ?, ?, ?)",
            [
                (LEVEL_SEPARATOR.join(names), names[-1], len(names) - 1, count)
                for names, count in counts.items()
            ],
        )
        self._database.execute(
            "INSERT INTO tags SELECT tag_name, tag_type, count(*) FROM product_tags GROUP BY 1, 2"
        )


@contextmanager
def building(snapshots: Snapshots, store: str) -> Iterator[Builder]:
    """Nothing changes unless the builder publishes. Hold the snapshots' lock."""
    with snapshots.draft() as database:
        yield Builder(snapshots, database, store)


def _is_too_deep(path: str) -> bool:
    return len(path) > MAX_CATEGORY_CHARACTERS or path.count(LEVEL_SEPARATOR) >= MAX_CATEGORY_LEVELS


def _coverage(database: sqlite3.Connection) -> dict[str, float]:
    shares = "SELECT avg(aisle IS NOT NULL), avg(label_suspect IS NOT NULL) FROM products"
    return dict(zip(_LOSSES, database.execute(shares).fetchone(), strict=True))


def _name_of(hit: Hit) -> str:
    return plain(hit.get("productName") or hit.get("webProductDescription", ""))
