"""Which of the two product indexes to read a store from."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience, joined
from steward.grocery.products.hits import at_store, moment_of, read_hit
from steward.grocery.settings import GrocerySettings
from steward.grocery.wegmans.algolia import MAX_HITS, Algolia, KeyRefusedError
from steward.grocery.wegmans.web import ADVICE

FILTERS = {
    "products": (
        "storeNumber:{store} AND fulfilmentType:instore AND excludeFromWeb:false AND isSoldAtStore:true"
    ),
    "products_v2": "soldAtStores:{store} AND fulfillmentInStore:{store} AND excludeFromWeb:false",
}
ABANDONED_AFTER = timedelta(days=30)
"""A live record can be 18 days old, so the newest of a thousand is far younger than this."""


@dataclass(frozen=True)
class Source:
    index: str
    filters: str
    expected: int
    newest: datetime | None
    warning: str | None = None

    @property
    def is_abandoned(self) -> bool:
        return self.newest is not None and clock.now() - self.newest > ABANDONED_AFTER


async def choose_source(algolia: Algolia, settings: GrocerySettings, store: str) -> Source:
    problems: list[str] = []
    last_resort = None
    refusals: list[KeyRefusedError] = []
    for index in FILTERS if settings.algolia_index == "auto" else [settings.algolia_index]:
        try:
            source = await _probe(algolia, settings, index, store)
        except KeyRefusedError as error:
            refusals.append(error)
            source = f"the site's key may not read {index}"
        if isinstance(source, str):
            problems.append(source)
        elif source.is_abandoned:
            day = f"{source.newest:%Y-%m-%d}"
            problems.append(f"{index} has not changed since {day}")
            old = by_audience(
                f"Prices may be old: the index {problems[-1]}.",
                page=_("Prices may be old: Wegmans last changed them on {day}.", day=day),
            )
            last_resort = last_resort or replace(source, warning=old)
        elif problems:
            spare = _("This comes from Wegmans' second list, which may lack aisles, nutrition and allergens.")
            return replace(source, warning=by_audience(f"Read from {index}, as {problems[0]}.", page=spare))
        else:
            return source
    if last_resort:
        return last_resort
    if len(refusals) == len(problems):
        raise refusals[0]
    cause = by_audience(
        f"Wegmans lists no products for store {store}: {'; '.join(problems)}.",
        page=_("Wegmans lists no products for store {store}.", store=store),
    )
    raise StewardError(
        "NOT_FOUND",
        cause,
        joined("Check the number.", ADVICE),
        page=_("Try again later, or choose another store."),
    )


async def _probe(algolia: Algolia, settings: GrocerySettings, index: str, store: str) -> Source | str:
    """The index as a source, or why it is none."""
    filters = (settings.algolia_filter or FILTERS[index]).replace("{store}", store)
    fields = ["storeNumber", "soldAtStores", "lastUpdated"]
    try:
        found = await algolia.search(index, filters, hitsPerPage=MAX_HITS, attributesToRetrieve=fields)
    except StewardError as error:
        if error.code != "NOT_FOUND":
            raise
        return f"{index} does not exist"
    ours = [hit for hit in map(read_hit, found.hits) if at_store(hit, store) is not None]
    if not found.hits:
        return f"{index} has no product of this store"
    if len(ours) < len(found.hits) / 2:
        return f"{index} ignores the store filter"
    changes = [moment for hit in ours if (moment := moment_of(hit.get("lastUpdated", "")))]
    return Source(index, filters, found.nbHits, max(changes, default=None))
