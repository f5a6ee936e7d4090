"""Label photos, and adding a wine that a person has checked on a page along with its photo."""

from typing import Annotated

from anyio import to_thread
from pydantic import Field

from steward.cellar.collection import lookup, photos, records
from steward.cellar.collection.journal import Change
from steward.cellar.fields import NewWine, WineId
from steward.cellar.operations.purchases import AddedWine, finish_purchase
from steward.cellar.results import Changed, Source
from steward.core.calls.call import Call
from steward.core.calls.files import Content, Download
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError
from steward.core.storage.database import Transaction


async def add_checked_wine(
    call: Call,
    wine: Annotated[NewWine, SPREAD],
    sources: Annotated[dict[str, Source], Field(description="Of the fields that were not typed.")],
    photo: Annotated[Content | None, Field(description="Of its label, as base64.")] = None,
    restock: Annotated[WineId | None, Field(description="The wine that these are more bottles of.")] = None,
) -> AddedWine:
    """Add a wine with its guesses and its photo, as one change."""
    jpeg = await to_thread.run_sync(photos.prepared, photo) if photo else None

    def save(tx: Transaction) -> AddedWine:
        change = Change(tx)
        known = lookup.wine(tx, restock, "restock") if restock else None
        wine_id, restocked = records.buy(change, wine, call.settings.currency, sources, known)
        if jpeg:
            photos.keep(change, wine_id, jpeg)
        return finish_purchase(call.within(tx), change, wine, wine_id, restocked)

    return await call.commit(save)


async def keep_wine_photo(
    call: Call, id: WineId, photo: Annotated[Content, Field(description="Of its label, as base64.")]
) -> Changed:
    """Keep a photo of a wine, without reading it."""
    jpeg = await to_thread.run_sync(photos.prepared, photo)

    def save(tx: Transaction) -> Changed:
        change, wine = Change(tx), lookup.wine(tx, id)
        photos.keep(change, wine.id, jpeg)
        return Changed(change_id=change.finish(f"Kept a photo of {wine.label}."))

    return await call.commit(save)


def get_wine_photo(call: Call, id: WineId) -> Download:
    """The photo that was kept of a wine's label."""
    wine = lookup.wine(call.tx, id)
    if (photo := photos.of_wine(call.tx, wine.id)) is None:
        raise StewardError(
            "NOT_FOUND",
            f"{wine.label} has no photo.",
            "identify_wine_from_label keeps one.",
            terminal="Add one on its page, in steward serve.",
            page="Add one under Edit.",
        )
    return Download(name=f"{wine.id}.jpg", media_type=photo.media_type, content=photo.content)


OPERATIONS = [
    Operation(add_checked_wine, "adds", replayable=True),
    Operation(keep_wine_photo, "changes", replayable=True),
    Operation(get_wine_photo, "reads"),
]
