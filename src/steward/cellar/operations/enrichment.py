"""`enrich_wine`. Rules answer at once; a model works through the wines as a job."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import anyio
from pydantic import Field, TypeAdapter

from steward.cellar.collection import enrichment, guesses, lookup
from steward.cellar.collection.enrichment import Enriched, Proposal
from steward.cellar.collection.guesses import Offer
from steward.cellar.collection.journal import Change
from steward.cellar.fields import Confidence, Name
from steward.cellar.results import Changed, Source
from steward.cellar.settings import CellarSettings
from steward.cellar.tables import wines
from steward.cellar.wine import Wine
from steward.core.ai import language_model
from steward.core.calls import jobs, paging
from steward.core.calls.call import Call
from steward.core.calls.models import Input, Remark
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import as_data, by_audience, from_data, joined
from steward.core.storage.database import Transaction
from steward.core.text import counted

JOB = "cellar.enrich"
# A killed job starts over, and its model calls are paid for again.
WINES_PER_JOB = 100
_WINE_ID: TypeAdapter[str] = TypeAdapter(
    Annotated[str, Field(pattern="^[a-z0-9]+$")], config={"defer_build": True}
)

Offers = Mapping[str, Mapping[str, Offer]]
"""By wine id, then by field."""


class EnrichOptions(Input):
    id: str | None = Field(
        None, min_length=1, max_length=500, description="A wine's id or name. Default: all incomplete."
    )
    preview: bool = Field(False, description="Save nothing.")
    min_confidence: Confidence = Field("medium", description="Skip less sure values.")
    use_model: bool = Field(True, description="Ask the server's model.")
    cursor: paging.Cursor = None


class Enrichment(Changed):
    state: str = "done"
    job_id: str | None = None
    preview: bool = False
    examined: int = 0
    enriched: int = 0
    wines: list[Enriched] = Field(default_factory=list)
    failures: list[Remark] = Field(default_factory=list)
    next_cursor: str | None = None
    note: Remark | None = None


async def enrich_wine(
    call: Call,
    options: Annotated[EnrichOptions, SPREAD],
    proposal: Annotated[Proposal | None, Field(description="Your own knowledge of the wine id.")] = None,
    job_id: Annotated[Name | None, Field(description="Ask after a run that went on.")] = None,
) -> Enrichment:
    """Fill empty fields from wine tables, a model or your proposal, each marked as a guess with its source
    and confidence. A proposal replaces earlier guesses, never what the user said."""
    if proposal:
        return await call.write(_take_proposal, options, proposal)
    if not job_id and not (options.use_model and call.settings.model):
        return await call.write(_by_rules, call, options)
    payload = options.model_dump()
    job_id = job_id or await call.write(_start, payload)
    job = await jobs.follow(call, job_id)
    if job.kind != JOB:
        raise StewardError(
            "NOT_FOUND",
            by_audience(
                "That is no job of enrich_wine.",
                terminal="That is no enrichment.",
                page="That is no enrichment.",
            ),
            "Leave job_id out to start one.",
            terminal="Start again.",
            page="Start again.",
            field="job_id",
        )
    if job.error:
        raise job.error
    if job.result:
        stored = job.result
        remarks = {"note": from_data(stored["note"]), "failures": list(map(from_data, stored["failures"]))}
        return Enrichment(**stored | remarks | {"job_id": job_id})
    note = joined(
        f"{job.done:g} of {job.total or 0:g} wines are done.",
        by_audience("Call enrich_wine with this job_id for the result.", terminal="", page=""),
    )
    return Enrichment(
        change_id=None, state="running", job_id=job_id, preview=job.payload["preview"], note=note
    )


async def ask_model(call: Call, job: jobs.Job) -> dict[str, Any]:
    options, model = EnrichOptions(**job.payload), language_model.required(call.settings, "This enrichment")
    waiting = await call.read(_chosen, options)
    batch, offers, failures = waiting[:WINES_PER_JOB], {}, []
    done = 0
    for wine in batch:
        call.progress(done, len(batch), wine.label)
        await anyio.sleep(call.settings.of(CellarSettings).enrich_pause_seconds if done else 0)
        try:
            offers[wine.id] = await enrichment.by_model(model, wine, call.settings.currency)
        except StewardError as error:
            # One bad reply costs one wine. A model that is down or over its limit ends the run.
            goes_on = isinstance(error, language_model.UnusableReply) and not options.id
            if not goes_on and not offers:
                raise
            failures.append(joined(f"{wine.label}:", by_audience(f"{error.code}:", page=""), error.message))
            if not goes_on:
                break
        done += 1
    result = await call.write(_store, options, offers)
    if done < len(waiting):
        result.next_cursor = paging.encode_cursor(waiting[done].id)
    # Whoever asks after the job reads these in their own wording.
    remarks = {"note": result.note and as_data(result.note), "failures": list(map(as_data, failures[:10]))}
    return result.model_dump(mode="json") | remarks


def _start(tx: Transaction, payload: dict[str, Any]) -> str:
    key = json.dumps(payload)
    running = jobs.find_open(tx, JOB, key)
    return running.id if running else jobs.start(tx, JOB, payload, key=key)


def _chosen(tx: Transaction, options: EnrichOptions) -> list[Wine]:
    if options.id:
        wine = lookup.wine(tx, options.id)
        is_open = any(
            guesses.is_empty(wine, field) or wine.is_guessed(field) for field in enrichment.FILLABLE
        )
        return [wine] if is_open else []
    first = paging.decode_cursor(options.cursor, _WINE_ID) if options.cursor else ""
    incomplete = lookup.WINES.where(wines.c.incomplete, wines.c.quantity > 0, wines.c.id >= first)
    return lookup.fetch(tx, incomplete.order_by(wines.c.id))


def _by_rules(tx: Transaction, call: Call, options: EnrichOptions) -> Enrichment:
    chosen, offers = _chosen(tx, options), {}
    for done, wine in enumerate(chosen, 1):
        offers[wine.id] = guesses.by_rules(wine)
        call.progress(done, len(chosen), wine.label)
    return _store(tx, options, offers)


def _take_proposal(tx: Transaction, options: EnrichOptions, proposal: Proposal) -> Enrichment:
    if not options.id:
        raise StewardError(
            "VALIDATION_ERROR",
            "A proposal is for one wine.",
            "Give its id.",
            page="Open that wine first.",
            field="id",
        )
    origin = Source(source="assistant", confidence=proposal.confidence)
    return _store(tx, options, {lookup.wine(tx, options.id).id: enrichment.offers(proposal, origin)})


def _store(tx: Transaction, options: EnrichOptions, offers: Offers) -> Enrichment:
    """Each wine is read afresh: it may have been edited or deleted while the model was thinking."""
    change = Change(tx)
    current = filter(None, (lookup.by_id(tx, wine_id) for wine_id in offers))
    results = [
        enrichment.apply(change, wine, offers[wine.id], options.min_confidence, options.preview)
        for wine in current
    ]
    enriched = sum(bool(result.filled) for result in results)
    telling = sorted(
        (each for each in results if each.filled or each.skipped), key=lambda each: not each.filled
    )
    shown = paging.fitting(telling, paging.PAGE_CHARACTERS - 6_000)
    notes = [f"{len(shown)} of {len(telling)} wines are listed."] if len(shown) < len(telling) else []
    if enriched < len(results):
        notes.append(f"Nothing was filled for {counted(len(results) - enriched, 'wine')}.")
        notes.append(by_audience("If you know one, send a proposal.", terminal="", page=""))
    return Enrichment(
        change_id=change.finish(f"Enriched {counted(enriched, 'wine')}."),
        preview=options.preview,
        examined=len(results),
        enriched=enriched,
        wines=shown,
        note=joined(*notes) or None,
    )


OPERATIONS = [Operation(enrich_wine, "adds", "Fill in missing details", idempotent=True, open_world=True)]
