"""Completing prompts' arguments and resources' variables."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import Table, and_, or_, select, true

from steward.cellar import names
from steward.cellar.collection import lookup
from steward.cellar.tables import cellars, wineries, wines
from steward.cellar.wine import Wine
from steward.core.calls.call import Call
from steward.core.calls.models import Completions
from steward.core.calls.operation import Operation

OFFERED = 101
Prefix = Annotated[str, Field(max_length=200)]


def complete_wine_id(call: Call, prefix: Prefix) -> Completions:
    """The ids of wines whose id or name starts so."""
    return Completions(values=[wine.id for wine in _wines_starting(call, prefix)])


def complete_wine_name(call: Call, prefix: Prefix) -> Completions:
    """The names of wines whose id or name starts so."""
    return Completions(values=[wine.label for wine in _wines_starting(call, prefix)])


def complete_winery_id(call: Call, prefix: Prefix) -> Completions:
    """The ids of wineries whose id or name starts so."""
    return _ids_starting(call, wineries, prefix)


def complete_cellar_id(call: Call, prefix: Prefix) -> Completions:
    """The ids of cellars whose id or name starts so."""
    return _ids_starting(call, cellars, prefix)


def _wines_starting(call: Call, prefix: str) -> list[Wine]:
    words = (wines.c.name_words.contains(f" {word}", autoescape=True) for word in names.loose(prefix).split())
    fits = or_(wines.c.id.startswith(prefix, autoescape=True), and_(true(), *words))
    return lookup.fetch(call.tx, lookup.WINES.where(fits).order_by(wines.c.created_at.desc()).limit(OFFERED))


def _ids_starting(call: Call, table: Table, prefix: str) -> Completions:
    fits = or_(
        table.c.id.startswith(prefix, autoescape=True),
        (" " + table.c.key).contains(f" {names.key(prefix)}", autoescape=True),
    )
    return Completions(
        values=list(call.tx.scalars(select(table.c.id).where(fits).order_by(table.c.key).limit(OFFERED)))
    )


OPERATIONS = [
    Operation(function, "reads")
    for function in (complete_wine_id, complete_wine_name, complete_winery_id, complete_cellar_id)
]
