"""The list of stores, as a SQLite file in the cache."""

import json
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, ngettext
from steward.core.text import storable
from steward.grocery.catalogue.reader import damaged
from steward.grocery.catalogue.snapshots import Snapshots, reading
from steward.grocery.store.places import Store, store_number_in

TABLES = """
CREATE TABLE stores (
  store_number TEXT PRIMARY KEY,
  name TEXT,  -- need not be the city
  city TEXT,
  state TEXT,  -- 'NY'
  zip_code TEXT,
  street_address TEXT,
  latitude REAL,
  longitude REAL,
  phone_number TEXT,
  has_pickup INTEGER,
  has_delivery INTEGER,
  has_ecommerce INTEGER,
  has_pharmacy INTEGER,
  sells_alcohol INTEGER,
  open_state TEXT,
  opening_date TEXT,
  zones TEXT,
  last_updated TEXT  -- when this list was fetched
);
CREATE TABLE store_aisles (
  store_number TEXT,
  aisle TEXT,
  position REAL,  -- rises from the entrance to the registers
  PRIMARY KEY (store_number, aisle)
) WITHOUT ROWID;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT);
"""
_FIELDS = (
    *("name", "city", "stateAbbreviation", "zip", "streetAddress", "latitude", "longitude", "phoneNumber"),
    *("hasPickup", "hasDelivery", "hasECommerce", "hasPharmacy", "sellsAlcohol"),
    *("openState", "openingDate", "zones"),
)


@dataclass(frozen=True)
class Directory:
    path: Path
    fetched_at: datetime
    stores: dict[str, Store]

    def aisle_positions(self, store: str) -> dict[str, float]:
        query = "SELECT aisle, position FROM store_aisles WHERE store_number = ?"
        try:
            with reading(self.path) as database:
                return {aisle: float(position) for aisle, position in database.execute(query, [store])}
        except (sqlite3.DatabaseError, TypeError, ValueError) as error:
            raise damaged(None) from error


def newest_directory(snapshots: Snapshots) -> Directory | None:
    for path in snapshots.paths():
        with suppress(sqlite3.Error, ValueError, TypeError):
            return _directory_at(path)
    return None


def write_directory(snapshots: Snapshots, records: list[Any]) -> Directory:
    """From the site's list. Hold the snapshots' lock."""
    numbered = {
        number: record
        for record in records
        if isinstance(record, dict) and (number := store_number_in(str(record.get("storeNumber"))))
    }
    last = newest_directory(snapshots)
    if len(numbered) <= (len(last.stores) / 2 if last else 0):
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            ngettext(
                "Wegmans listed only {count} store.", "Wegmans listed only {count} stores.", len(numbered)
            ),
            _("Try again later."),
        )
    now = clock.now().isoformat(timespec="seconds")
    with snapshots.draft() as database:
        database.executescript(TABLES)
        database.execute("INSERT INTO settings VALUES ('last_updated', ?)", [now])
        for number, record in numbered.items():
            row = [number, *(_storable(record.get(field)) for field in _FIELDS), now]
            database.execute(f"INSERT INTO stores VALUES ({', '.join('?' * len(row))})", row)
            aisles = [(number, *pair) for pair in aisles_in(record.get("aislePositionMapping"))]
            database.executemany("INSERT OR IGNORE INTO store_aisles VALUES (?, ?, ?)", aisles)
        return _directory_at(snapshots.publish(database))


@lru_cache(4)
def _directory_at(path: Path) -> Directory:
    with reading(path) as database:
        [[fetched_at]] = database.execute("SELECT value FROM settings WHERE key = 'last_updated'")
        rows = database.execute(
            "SELECT store_number, name, city, state, zip_code, street_address FROM stores"
        )
        stores = [Store(*(value or "" for value in row)) for row in rows]
    stores.sort(key=lambda store: int(store.number))
    return Directory(path, datetime.fromisoformat(fetched_at), {store.number: store for store in stores})


def _storable(value: object) -> object:
    if isinstance(value, str):
        return storable(value)
    return value if isinstance(value, int | float) and abs(value) < 2**63 else None


def aisles_in(mapping: Any) -> list[tuple[object, float]]:
    with suppress(ValueError, TypeError, AttributeError, OverflowError):
        positions = json.loads(mapping) if isinstance(mapping, str) else mapping
        return [(_storable(aisle), float(position)) for aisle, position in positions.items()]
    return []
