"""A caller's own SQL."""

import inspect
from typing import Annotated

from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.grocery.catalogue.reader import Catalogue
from steward.grocery.operations.arguments import AnotherStore
from steward.grocery.results import Household, Schema, Table
from steward.grocery.settings import GrocerySettings
from steward.grocery.shopping import household
from steward.grocery.sql.guide import DatabaseName, compact_schema, whole_schema
from steward.grocery.sql.refusals import refusal
from steward.grocery.sql.sandbox import Sandbox
from steward.grocery.store.access import StoreAccess
from steward.grocery.store.chosen import stored_choice
from steward.grocery.store.directory import Directory

_CUT = "There are more rows. Narrow the query, select fewer columns, or go on with ORDER BY and OFFSET."


async def query(
    call: Call,
    sql: Annotated[str, Field(max_length=20_000, description="One SELECT, in SQLite's dialect.")],
    database: Annotated[DatabaseName, Field(description="stores needs no setStore.")] = "products",
    storeNumber: AnotherStore = None,
) -> Table:
    """Read-only SQL on one store's products, or on the list of stores. Unknown is NULL, so rank with IS NOT
    NULL. Nutrients are per serving. Show pack_size. No allergen row means unknown, never safe. Ranked search:
    FROM products_fts JOIN products USING(product_id) WHERE products_fts MATCH 'oat milk' ORDER BY rank. Notes
    and examples: grocery://schema."""
    access = StoreAccess(call)
    data: Catalogue | Directory
    if database == "stores":
        data, notice = await access.directory(), None
    else:
        # A transaction costs as much as most queries do, so both share one.
        chosen, home = await call.read(lambda tx: (stored_choice(tx), household.stored(tx)))
        data = await access.catalogue(await access.store(chosen if storeNumber is None else storeNumber))
        notice = _allergy_notice(call, home)
    seconds = call.settings.of(GrocerySettings).grocery_query_seconds
    answer = await call.runtime.singleton(Sandbox).run(call.runtime.tasks, data.path, sql, seconds)
    provenance = access.provenance(data)
    if "error" in answer:
        raise refusal(answer["error"], answer["message"], database, provenance.storeNumber, seconds)
    if not answer["columns"]:
        raise StewardError("VALIDATION_ERROR", "That SQL selects nothing.", "Send a SELECT.", field="sql")
    if answer["truncated"]:
        provenance.warn(_CUT)
    return Table(**vars(provenance), **answer, row_count=len(answer["rows"]), allergy_notice=notice)


def _allergy_notice(call: Call, home: Household) -> str | None:
    avoided = dict.fromkeys(
        [*home.avoid, *call.settings.of(GrocerySettings).grocery_avoid, *home.ingredients]
    )
    return f"These rows are not filtered, and the household avoids {', '.join(avoided)}." if avoided else None


query.__doc__ = f"{inspect.getdoc(query)}\n\n{compact_schema()}"


async def get_schema(call: Call) -> Schema:
    return Schema(text=whole_schema())


OPERATIONS = [Operation(query, "reads", "Query with SQL", open_world=True), Operation(get_schema, "reads")]
