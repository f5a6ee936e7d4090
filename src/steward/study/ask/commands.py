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
from steward.study.ask import handover
from steward.study.generation.llm import author, budget, prompts
from steward.study.generation.llm.plan import plan
from steward.study.items import checks, quotes
from steward.study.library import catalogue, contents
from steward.study.library.catalogue import Selection
from steward.study.library.contents import Passage
from steward.study.line.commands import FEWEST_WORDS, Command
from steward.study.practice import history
from steward.study.results import ASSISTANT, RULES, Evidence, Generated
from steward.study.scope import Scope, evenly
from steward.study.settings import StudySettings

MOST_PASSAGES_FOR_RULES = 3_000


async def run_command(
    call: Call, command: Command, scope: Scope, *, confirmed: bool, deadline: float
) -> Generated:
    model = language_model.configured(call.settings)
    try:
        if model:
            job_id, result_id = await call.write(_start_job, call, model, command, scope, confirmed)
        else:
            return await _without_a_model(call, command, scope)
    except StewardError as error:
        author_name = model.name if model else RULES
        await call.write(history.record, command.name, scope.files, author_name, error=error.code)
        raise
    return await outcome_of(call, job_id, result_id, max(deadline - anyio.current_time(), 0))


async def outcome_of(call: Call, job_id: str, result_id: str, seconds: float | None = None) -> Generated:
    job = await jobs.follow(call, job_id, seconds)
    if job.error:
        raise job.error
    generated = await call.read(history.get, result_id)
    if generated.pending:
        generated.notes.append(f"Still being written. Fetch the rest with get_result, id {result_id}.")
    return generated


def _start_job(
    tx: Transaction, call: Call, model: LanguageModel, command: Command, scope: Scope, confirmed: bool
) -> tuple[str, str]:
    work, covers, is_whole = plan(model, command, scope)
    if work.tokens > call.settings.of(StudySettings).costly_tokens and not confirmed:
        raise StewardError(
            "TOO_LARGE",
            f"/{command.name} would send {model.name} about {work.tokens:,} tokens in "
            f"{counted(len(work.parts), 'request')}. Repeat it with confirm, or name fewer pages.",
        )
    budget.spend(tx, call.caller, command.name)
    generated = history.blank(command.name, scope.title, model.name)
    generated.pending, generated.covers = True, covers
    if not is_whole and command.name in ("podsumuj", "tlumacz"):
        generated.notes.append(
            "The material is too long to take whole, so this covers only a part. Name pages for more."
        )
    history.save(tx, generated)
    result_id = str(generated.id)
    execution_id = history.record(tx, command.name, scope.files, model.name, result_id=result_id)
    payload = author.Payload(plan=work, result_id=result_id, execution_id=execution_id)
    return jobs.start(tx, author.JOB, payload.model_dump(mode="json"), key=result_id), result_id


async def _without_a_model(call: Call, command: Command, scope: Scope) -> Generated:
    has_assistant = call.origin.via == "mcp"
    generated = history.blank(command.name, scope.title, RULES)
    call.progress(0, message=prompts.ACTIVITIES[command.name])
    if command.name == "tlumacz":
        if not has_assistant:
            language_model.required(call.settings, "Translating")
        generated.generated_by = ASSISTANT
        generated.text, note = handover.text_to_translate(scope)
        generated.notes += [note] if note else []
    elif command.name == "podsumuj":
        await to_thread.run_sync(_summarise, generated, scope)
    else:
        around = await call.read(_surroundings, scope)
        used = await call.read(history.quotes_used, command.name)
        await to_thread.run_sync(_make_items, generated, command, scope, around, used)

    def keep(tx: Transaction) -> None:
        if generated.value:
            history.save(tx, generated)
        history.record(tx, command.name, scope.files, generated.generated_by, result_id=generated.id)

    await call.write(keep)
    if has_assistant:
        generated.instructions = handover.instructions(command, generated.id)
    return generated


def _summarise(generated: Generated, scope: Scope) -> None:
    from steward.study.generation.rules.summary import summarise

    read = evenly(scope.passages, MOST_PASSAGES_FOR_RULES)
    chosen = summarise(read, scope.language)
    generated.summary = " ".join(
        each.text if each.text[-1] in ".!?…" else f"{each.text.rstrip(':;,')}." for each in chosen
    )
    generated.evidence = [Evidence(**vars(each.passage), quote=each.quote) for each in chosen]
    generated.covers = scope.covered_by(read)
    generated.notes.append("Made by rules: these are the material's own most central sentences.")
    if len(generated.summary.split()) < FEWEST_WORDS:
        generated.notes.append(f"The material has too few short sentences for {FEWEST_WORDS} words.")


def _surroundings(tx: Transaction, scope: Scope) -> list[Passage]:
    """The whole of the files that the passages are from."""
    files = set(scope.files)
    whole = [Selection.of(each) for each in catalogue.load(tx).materials if each.file in files]
    is_too_much = sum(each.material.passages for each in whole) > MOST_PASSAGES_FOR_RULES
    return [] if is_too_much else contents.passages_in(tx, whole)


def _make_items(
    generated: Generated, command: Command, scope: Scope, around: list[Passage], used: set[str]
) -> None:
    from steward.study.generation.rules.selection import drafts

    asked = evenly(scope.passages, MOST_PASSAGES_FOR_RULES)
    topic = "" if scope.selections else scope.title
    for draft, passage in drafts(command, asked, around, scope.language, used, topic):
        checks.admit(generated, command, draft, partial(quotes.find_quote, passages=[passage]))
    generated.notes.append(
        "Made by rules, from the material's definitions and key figures, in its own language."
    )
    if len(generated.items) < command.wanted:
        generated.notes.append(
            f"The rules found {len(generated.items)} of {command.wanted} worth asking. "
            "More pages, an assistant or a language model will give more."
        )
