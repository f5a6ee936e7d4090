"""The notebook's cells. `ask` writes their responses."""

from typing import Annotated
from uuid import uuid4

from pydantic import AwareDatetime, Field

from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation
from steward.study.ask import notebook
from steward.study.ask.notebook import Cell, CellType
from steward.study.operations.arguments import CellId
from steward.study.operations.materials import Deleted
from steward.study.tables import cells


class Notebook(Result):
    cells: dict[str, Cell]
    order: list[str]


def get_notebook(call: Call) -> Notebook:
    """The cells, each with its last response."""
    by_id = {cell.id: cell for cell in notebook.in_order(call.tx)}
    return Notebook(cells=by_id, order=list(by_id))


def save_cell(
    call: Call,
    content: Annotated[str, Field(max_length=100_000)] = "",
    id: CellId | None = None,
    type: CellType | None = None,
    seen: AwareDatetime | None = None,
) -> Cell:
    """Change a cell's content, or add a cell at the end.

    `seen` is the `updatedAt` of the version that was edited. If the cell has changed since, it stays as it
    is, and the content goes into a new cell.
    """
    stored = notebook.find(call.tx, id) if id and seen else None
    if stored and stored.updatedAt != seen and stored.content not in ("", content):
        id = None
    cell_id = id or str(uuid4())
    notebook.save(call.tx, cell_id, content=content, **({"type": type} if type else {}))
    return notebook.get(call.tx, cell_id)


def move_cell(call: Call, id: CellId, position: Annotated[int, Field(ge=0)]) -> Notebook:
    """Put a cell at a position, counted from 0."""
    notebook.move(call.tx, id, position)
    return get_notebook(call)


def delete_cell(call: Call, id: CellId) -> Deleted:
    """Delete a cell. What its commands saved stays in the history."""
    call.tx.execute(cells.delete().where(cells.c.id == notebook.get(call.tx, id).id))
    return Deleted(deleted=id)


OPERATIONS = [
    Operation(get_notebook, "reads"),
    Operation(save_cell, "changes", replayable=True),
    Operation(move_cell, "changes", idempotent=True),
    Operation(delete_cell, "changes", idempotent=True),
]
