"""The notebook. Each cell is a row, so that two tabs which save different cells lose nothing."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import func, select

from steward.core import clock
from steward.core.calls.models import Omissible, Remark, Result
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, as_data, by_audience, from_data
from steward.core.storage.database import Row, Transaction
from steward.core.text import clip
from steward.study.items.citations import Locator
from steward.study.library import contents
from steward.study.library.catalogue import Catalogue, Selection
from steward.study.library.contents import Passage
from steward.study.results import Citation
from steward.study.scope import Scope
from steward.study.tables import cells

MAIN_CELL = "main"
MAX_CELLS = 500

CellType = Literal["rag", "note"]


class Response(Result):
    answer: Remark
    sources: list[str]
    citations: list[Citation]
    timestamp: datetime
    toolResults: dict[str, Any]
    resultIds: dict[str, str]
    generated_by: str
    startedIds: list[str] = Field(default_factory=list)
    """Of the results of a line that has not ended, or whose caller left."""

    def as_data(self) -> dict[str, Any]:
        """An answer with a remark of ours in it is also stored in a form that any reader's wording fits."""
        answer = as_data(self.answer)
        return self.model_dump(mode="json") | ({} if isinstance(answer, str) else {"answer_data": answer})

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Response":
        return cls(**data | {"answer": from_data(data.get("answer_data", data["answer"]))})


class Cell(Result):
    id: str
    type: CellType
    content: str
    response: Omissible[Response] = None
    resources: list[str]
    createdAt: datetime
    updatedAt: datetime

    @classmethod
    def of(cls, row: Row) -> "Cell":
        columns = row._asdict() | {"response": row.response and Response.from_data(row.response)}
        return cls(**columns, createdAt=row.created_at, updatedAt=row.updated_at)


def in_order(tx: Transaction) -> list[Cell]:
    return [Cell.of(row) for row in tx.all(select(cells).order_by(cells.c.position))]


def find(tx: Transaction, cell_id: str) -> Cell | None:
    row = tx.first(select(cells).where(cells.c.id == cell_id))
    return Cell.of(row) if row else None


def get(tx: Transaction, cell_id: str) -> Cell:
    if cell := find(tx, cell_id):
        return cell
    cause = by_audience(f"There is no cell {clip(cell_id, 40)!r}.", page=_("That cell is gone."))
    raise StewardError("NOT_FOUND", cause, _("Load the notebook again."), field="id")


def save(tx: Transaction, cell_id: str, **values: Any) -> None:
    """A new cell goes at the end."""
    values["updated_at"] = clock.now()
    if not tx.execute(cells.update().where(cells.c.id == cell_id).values(values)).rowcount:
        count, last = tx.all(select(func.count(), func.max(cells.c.position)))[0]
        if count >= MAX_CELLS and cell_id != MAIN_CELL:
            raise StewardError(
                "TOO_LARGE", _("A notebook holds up to {most} cells.", most=MAX_CELLS), _("Delete some.")
            )
        new: dict[str, Any] = {
            "id": cell_id,
            "position": (last or 0) + 1,
            "type": "rag",
            "resources": [],
            "basis": {},
        }
        tx.insert(cells, [new | {"created_at": clock.now()} | values])


def attach(tx: Transaction, cell_id: str, result_id: str) -> None:
    """Show a result that is being written, beside the response that the cell has."""
    if (cell := find(tx, cell_id)) and cell.response:
        cell.response.startedIds.append(result_id)
        save(tx, cell_id, response=cell.response.as_data())


def move(tx: Transaction, cell_id: str, position: int) -> None:
    get(tx, cell_id)
    order = list(tx.scalars(select(cells.c.id).where(cells.c.id != cell_id).order_by(cells.c.position)))
    order.insert(position, cell_id)
    for place, each in enumerate(order):
        tx.execute(cells.update().where(cells.c.id == each).values(position=place))


def scope_as_data(scope: Scope | None) -> dict[str, Any]:
    """Enough to find the passages again. Their text is not copied, so it goes when its file does."""
    if scope is None or not scope.files:
        return {}
    return {
        "title": scope.title,
        "language": scope.language,
        "spans": [(each.material.path, each.first, each.last) for each in scope.selections],
        "passages": [] if scope.selections else [_place(each) for each in scope.passages],
    }


def _place(passage: Passage) -> tuple[str, int | None, str]:
    name = (passage.file or "").rpartition("/")[2]
    return f"{passage.category}/{name}", passage.page, passage.text[:40]


def last_response(tx: Transaction, known: Catalogue, cell_id: str) -> tuple[Scope, Response]:
    row = tx.first(select(cells).where(cells.c.id == cell_id))
    if row is None or not row.basis:
        raise StewardError(
            "VALIDATION_ERROR",
            _("There is no earlier answer to work on."),
            _("Add a question or an @file to the command."),
        )
    response = Response.from_data(row.response)
    response.citations = list(map(Locator(tx).follow, response.citations))
    selections = [Selection(known.file(file), first, last) for file, first, last in row.basis["spans"]]
    passages = contents.passages_in(tx, selections)
    for file, page, opening in row.basis["passages"]:
        whole = contents.passages_in(tx, [Selection.of(known.file(file))])
        same = [passage for passage in whole if passage.text.startswith(opening)]
        passages += [passage for passage in same if passage.page == page] or same[:1]
    if not passages:
        raise StewardError(
            "CONFLICT", _("The sources of the last answer have changed."), _("Ask the question again.")
        )
    return Scope(
        row.basis["title"], row.basis["language"], passages, response.answer or None, selections
    ), response
