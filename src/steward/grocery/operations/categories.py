"""Looking through a catalogue without SQL."""

from typing import Annotated

from anyio import to_thread
from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError, did_you_mean
from steward.core.text import clip, fold
from steward.grocery.catalogue.reader import Catalogue
from steward.grocery.operations.arguments import AnotherStore
from steward.grocery.results import Categories, Category
from steward.grocery.store.access import StoreAccess


async def list_categories(
    call: Call,
    parent: Annotated[str | None, Field(max_length=300)] = None,
    level: Annotated[int | None, Field(ge=0)] = None,
    storeNumber: AnotherStore = None,
) -> Categories:
    """The departments, or else the categories with that path or name and all below them."""
    access = StoreAccess(call)
    catalogue = await access.catalogue(await access.store(storeNumber))
    categories = await to_thread.run_sync(_categories_of, catalogue)
    if parent:
        categories = _under(parent, categories)
    if level is not None or not parent:
        categories = [category for category in categories if category.level == (level or 0)]
    return Categories(**vars(access.provenance(catalogue)), categories=categories)


def _categories_of(catalogue: Catalogue) -> list[Category]:
    with catalogue.open() as database:
        return [Category(**row) for row in database.execute("SELECT * FROM categories ORDER BY path")]


def _under(parent: str, categories: list[Category]) -> list[Category]:
    def steps(path: str) -> str:
        return f">{'>'.join(step.strip() for step in fold(path).split('>'))}>"

    if found := [category for category in categories if steps(parent) in steps(category.path)]:
        return found
    hint = did_you_mean(parent, [category.name for category in categories if category.level < 2])
    raise StewardError("NOT_FOUND", f"There is no category {clip(parent, 60)!r}.", hint, field="parent")


OPERATIONS = [Operation(list_categories, "reads")]
