"""Running one command: by the configured model, or else by rules."""

from functools import partial

import anyio
from anyio import to_thread

from steward.core.ai import language_model
from steward.core.ai.language_model import LanguageModel
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.storage.database import Transaction
from steward.core.text import counted
from steward.study import handover, history
from steward.study.basis import Basis, evenly
from steward.study.commands import FEWEST_WORDS, Command
from steward.study.items import checks, quotes
from steward.study.items.shapes import ASSISTANT, RULES, Evidence, Made
from steward.study.library import catalogue, contents
from steward.study.library.catalogue import Selection
from steward.study.library.contents import Passage
from steward.study.settings import StudySettings
from steward.study.writing import author, budget, prompts
from steward.study.writing.plan import plan

MOST_PASSAGES_FOR_RULES = 3_000


async def run(call: Call, command: Command, basis: Basis, *, confirmed: bool, deadline: float) -> Made:
    model = language_model.configured(call.settings)
    try:
        if model:
            job_id, result_id = await call.write(_order, call, model, command, basis, confirmed)
        else:
            return await _without_a_model(call, command, basis)
    except StewardError as error:
        author_name = model.name if model else RULES
        await call.write(history.record, command.name, basis.files, author_name, error=error.code)
        raise
    return await outcome_of(call, job_id, result_id, max(deadline - anyio.current_time(), 0))


async def outcome_of(call: Call, job_id: str, result_id: str, seconds: float | None = None) -> Made:
    job = await jobs.follow(call, job_id, seconds)
    if job.error:
        raise job.error
    made = await call.read(history.get, result_id)
    if made.pending:
        made.notes.append(f"Still being written. Fetch the rest with get_result, id {result_id}.")
    return made


def _order(
    tx: Transaction, call: Call, model: LanguageModel, command: Command, basis: Basis, confirmed: bool
) -> tuple[str, str]:
    work, covers, is_whole = plan(model, command, basis)
    if work.tokens > call.settings.of(StudySettings).costly_tokens and not confirmed:
        raise StewardError(
            "TOO_LARGE",
            f"/{command.name} would send {model.name} about {work.tokens:,} tokens in "
            f"{counted(len(work.parts), 'request')}. Repeat it with confirm, or name fewer pages.",
        )
    budget.spend(tx, call.caller, command.name)
    made = history.blank(command.name, basis.title, model.name)
    made.pending, made.covers = True, covers
    if not is_whole and command.name in ("podsumuj", "tlumacz"):
        made.notes.append(
            "The material is too long to take whole, so this covers only a part. Name pages for more."
        )
    history.save(tx, made)
    result_id = str(made.id)
    execution_id = history.record(tx, command.name, basis.files, model.name, result_id=result_id)
    order = author.Order(plan=work, result_id=result_id, execution_id=execution_id)
    return jobs.start(tx, author.JOB, order.model_dump(mode="json"), key=result_id), result_id


async def _without_a_model(call: Call, command: Command, basis: Basis) -> Made:
    has_assistant = call.origin.via == "mcp"
    made = history.blank(command.name, basis.title, RULES)
    call.progress(0, message=prompts.ACTIVITIES[command.name])
    if command.name == "tlumacz":
        if not has_assistant:
            language_model.required(call.settings, "Translating")
        made.generated_by = ASSISTANT
        made.text, note = handover.text_to_translate(basis)
        made.notes += [note] if note else []
    elif command.name == "podsumuj":
        await to_thread.run_sync(_summarise, made, basis)
    else:
        around = await call.read(_surroundings, basis)
        used = await call.read(history.quotes_used, command.name)
        await to_thread.run_sync(_make_items, made, command, basis, around, used)

    def keep(tx: Transaction) -> None:
        if made.value:
            history.save(tx, made)
        history.record(tx, command.name, basis.files, made.generated_by, result_id=made.id)

    await call.write(keep)
    if has_assistant:
        made.instructions = handover.instructions(command, made.id)
    return made


def _summarise(made: Made, basis: Basis) -> None:
    from steward.study.rules.summary import summarise

    read = evenly(basis.passages, MOST_PASSAGES_FOR_RULES)
    chosen = summarise(read, basis.language)
    made.summary = " ".join(
        each.text if each.text[-1] in ".!?…" else f"{each.text.rstrip(':;,')}." for each in chosen
    )
    made.evidence = [Evidence(**vars(each.passage), quote=each.quote) for each in chosen]
    made.covers = basis.covered_by(read)
    made.notes.append("Made by rules: these are the material's own most central sentences.")
    if len(made.summary.split()) < FEWEST_WORDS:
        made.notes.append(f"The material has too few short sentences for {FEWEST_WORDS} words.")


def _surroundings(tx: Transaction, basis: Basis) -> list[Passage]:
    """The whole of the files that the passages are from."""
    files = set(basis.files)
    whole = [Selection.of(each) for each in catalogue.load(tx).materials if each.file in files]
    is_too_much = sum(each.material.passages for each in whole) > MOST_PASSAGES_FOR_RULES
    return [] if is_too_much else contents.passages_in(tx, whole)


def _make_items(made: Made, command: Command, basis: Basis, around: list[Passage], used: set[str]) -> None:
    from steward.study.rules.making import drafts

    asked = evenly(basis.passages, MOST_PASSAGES_FOR_RULES)
    topic = "" if basis.selections else basis.title
    for draft, passage in drafts(command, asked, around, basis.language, used, topic):
        checks.admit(made, command, draft, partial(quotes.find_quote, passages=[passage]))
    made.notes.append("Made by rules, from the material's definitions and key figures, in its own language.")
    if len(made.items) < command.wanted:
        made.notes.append(
            f"The rules found {len(made.items)} of {command.wanted} worth asking. "
            "More pages, an assistant or a language model will give more."
        )
