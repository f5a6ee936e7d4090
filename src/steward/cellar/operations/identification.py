"""Identifying a wine from a sentence or a label. The readers are loaded when used, for a quick start."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any

from anyio import to_thread
from pydantic import Field
from sqlalchemy import select

from steward.cellar import amounts
from steward.cellar.collection import lookup, matching, photos, records, twins
from steward.cellar.collection.journal import Change
from steward.cellar.fields import Confidence, Count, Grapes, Name, NewWine, Priced, Vintage, WineId, WineType
from steward.cellar.knowledge import inference
from steward.cellar.operations.purchases import AddedWine, finish_purchase
from steward.cellar.results import TYPED, Money, Source, WineSummary, wine_fields
from steward.cellar.tables import wines
from steward.cellar.wine import described
from steward.core.ai import language_model, ocr
from steward.core.calls.arguments import validate
from steward.core.calls.call import Call
from steward.core.calls.files import Upload
from steward.core.calls.models import Input, Remark, Result
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Transaction
from steward.core.text import clip

MAX_TEXT = 2000

_WITHOUT_SOURCE = {
    "currency",
    "non_vintage",
    "quantity",
    "purchase_date",
    "merchant",
    "status",
    "expected_on",
    "leftover",
}
_READ_THE_LABEL = (
    "Read the wine label in the picture. Give only what is printed on it, and null for the rest. "
    "A founding date is no vintage. If it is no wine label, name is null."
)


class Label(Input):
    """What a vision model reads on a label."""

    name: Name | None = None
    winery: Name | None = None
    vintage: Vintage | None = None
    bottle_size_ml: int | None = Field(None, gt=0, le=amounts.MAX_BOTTLE_ML)
    wine_type: WineType | None = None
    grapes: Grapes | None = None
    region: Name | None = None
    country: Name | None = None
    confidence: Confidence = "medium"


class Match(WineSummary):
    score: float
    same_bottling: bool
    """False for another vintage, size, type or appellation: book no bottles to that one."""


class Identified(Result):
    name: str | None = None
    winery: str | None = None
    vintage: int | None = None
    non_vintage: bool | None = None
    quantity: int | None = None
    price: Money | None = None
    currency: str | None = None
    bottle_size_ml: int | None = None
    wine_type: str | None = None
    grapes: list[str] | None = None
    region: str | None = None
    country: str | None = None
    drink_window_start: int | None = None
    drink_window_end: int | None = None
    purchase_date: date | None = None
    merchant: str | None = None
    status: str | None = None
    expected_on: date | None = None
    confidence: Confidence
    leftover: list[str] = Field(default_factory=list)
    """Words that were not understood. They may change any field."""
    matches: list[Match]
    sources: dict[str, Source]
    assumptions: list[Remark]


class IdentifiedLabel(Identified):
    label_text: str
    wine: AddedWine | None = None
    change_id: str | None = None


def identify_wine_from_description(
    call: Call,
    description: Annotated[
        str,
        Field(
            min_length=1,
            max_length=MAX_TEXT,
            description="Or an order line. English, German, French or Italian.",
        ),
    ],
) -> Identified:
    """Read a sentence about one wine into fields (price is per bottle), and find it in the collection. Saves
    nothing. Check `leftover` words yourself. Leave fields whose source is `rule` out of add_wine."""
    from steward.cellar.parsing import descriptions

    own_words = set(" ".join(call.tx.scalars(select(wines.c.name_words))).split())
    stated = descriptions.read(description, _winery_names(call.tx), own_words)
    text = " ".join(filter(None, (stated.get("winery"), stated.get("name"))))
    return Identified(**_identified(call.tx, stated, TYPED, text))


async def identify_wine_from_label(
    call: Call,
    paid: Annotated[Priced, SPREAD],
    file: Annotated[Upload | None, Field(description="A photo.")] = None,
    label_text: Annotated[
        str | None, Field(max_length=MAX_TEXT, description="Or its lines, as you read them.")
    ] = None,
    create: Annotated[bool, Field(description="Add the wine, with the photo.")] = False,
    quantity: Annotated[Count, Field(description="Bottles to add.")] = 1,
    id: Annotated[WineId | None, Field(description="Or keep the photo for this wine.")] = None,
) -> IdentifiedLabel:
    """Read a label and find it in the collection. If you can see the photo, send label_text. Look at
    `matches` before you create."""
    if not (file or (label_text or "").strip()):
        raise StewardError(
            "VALIDATION_ERROR",
            "There is no label to read.",
            "Give a photo or label_text.",
            page="Choose a photo of it.",
            field="file",
        )
    if id and (create or not file):
        raise StewardError(
            "VALIDATION_ERROR",
            by_audience(
                "id takes a photo, and excludes create.", page="That keeps a photo for a wine you have."
            ),
            "Give a photo, and leave create out.",
            page="Choose a photo.",
            field="id",
        )
    jpeg = await to_thread.run_sync(photos.prepared, file.content) if file else None
    stated, origin, text = await _read_label(call, jpeg, label_text)
    found = IdentifiedLabel(**await call.read(_identified, stated, origin, text), label_text=text)

    def save(tx: Transaction) -> IdentifiedLabel:
        change = Change(tx)
        if id and jpeg:
            photos.keep(change, (wine := lookup.wine(tx, id)).id, jpeg)
            return found.model_copy(update={"change_id": change.finish(f"Kept a photo of {wine.label}.")})
        new = _as_new_wine(found, quantity, paid)
        wine_id, restocked = records.buy(
            change, new, call.settings.currency, found.sources | {"bottle_size": origin}
        )
        if jpeg:
            photos.keep(change, wine_id, jpeg)
        added = finish_purchase(call.within(tx), change, new, wine_id, restocked)
        return found.model_copy(update={"wine": added, "change_id": added.change_id})

    return await call.commit(save) if create or id else found


async def _read_label(call: Call, jpeg: bytes | None, text: str | None) -> tuple[dict[str, Any], Source, str]:
    """The label's fields, who read them, and its text."""
    from steward.cellar.parsing import labels

    if jpeg and not text and (model := language_model.configured(call.settings)):
        seen = (await model.fill(Label, _READ_THE_LABEL, "The picture.", image=jpeg)).value
        text = " ".join(str(part) for part in (seen.winery, seen.name, seen.region, seen.vintage) if part)
        return (
            seen.model_dump(exclude={"confidence"}),
            Source(source="model", confidence=seen.confidence, model=model.name),
            text,
        )
    origin = Source(source="label", confidence="medium" if text else "low")
    if jpeg and not text:
        try:
            text = "\n".join(line.text for line in await to_thread.run_sync(ocr.read_lines, jpeg))[:MAX_TEXT]
        except StewardError as error:
            raise StewardError(
                error.code,
                error.cause,
                joined("Read the label yourself and send label_text.", error.next_step),
                page=joined(error.next_step, "Or type the wine in."),
                field="file",
            ) from None
    lines = (text or "").splitlines()
    if len(lines) == 1:
        lines = lines[0].replace(" / ", ",").replace("|", ",").replace(", ", "\n").splitlines()
    return await call.read(lambda tx: labels.read(lines, _winery_names(tx))), origin, text or ""


def _identified(tx: Transaction, stated: Mapping[str, Any], origin: Source, text: str) -> dict[str, Any]:
    """What was stated, with what the tables add to it and the wines that it may be."""
    from steward.cellar.parsing import naming

    known = {
        field: value for field, value in stated.items() if value not in (None, []) and field != "assumptions"
    }
    sources = dict.fromkeys(known.keys() - _WITHOUT_SOURCE, origin)
    guesses = inference.infer(described(known)) if "name" in known else {}
    for field, guess in guesses.items():
        if guess.confidence != "low" and records.window_holds(described(known), {field: guess.value}):
            known[field], sources[field] = guess.value, Source(source="rule", confidence=guess.confidence)
    matches = [
        Match(**wine_fields(wine), score=score, same_bottling=twins.is_same_bottling(wine, described(stated)))
        for wine, score in matching.best(tx, text, known.get("vintage"))
    ]
    assumptions = (
        list(stated.get("assumptions", [])) if "name" in known else ["No wine was recognised in it."]
    )
    if "name" in known and "leftover" in known:
        assumptions.append(f"These words were not understood: {clip(' '.join(known['leftover']), 200)}.")
    is_placed = bool(naming.wine_signs(text)) or any(match.score >= 0.9 for match in matches)
    is_dated = bool(known.get("vintage") or known.get("non_vintage"))
    own = ("low", "medium", "high")[
        min(is_placed + is_dated, 1 if assumptions else 2) if "name" in known else 0
    ]
    confidence = "low" if own == "low" else origin.confidence or own
    return known | {
        "confidence": confidence,
        "matches": matches,
        "sources": dict(sorted(sources.items())),
        "assumptions": assumptions,
    }


def _as_new_wine(found: Identified, quantity: int, paid: Priced) -> NewWine:
    if not found.name:
        raise StewardError(
            "VALIDATION_ERROR",
            "No name could be read on that label.",
            "Send label_text, or use add_wine.",
            page="Try a sharper photo, or type the wine in.",
        )
    fields = found.model_dump(include=set(NewWine.model_fields), exclude_none=True)
    return validate(NewWine, fields | paid.model_dump() | {"quantity": quantity})


def _winery_names(tx: Transaction) -> list[str]:
    return list(lookup.winery_names(tx).values())


OPERATIONS = [
    Operation(identify_wine_from_description, "reads", "Read a sentence about a wine"),
    Operation(identify_wine_from_label, "adds", "Read a label", open_world=True, replayable=True),
]
