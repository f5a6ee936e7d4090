"""Running one command: by the configured model, or else by rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import anyio
from anyio import to_thread

from steward.core.ai import language_model
from steward.core.ai.language_model import LanguageModel
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.calls.events import Event, Progress
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience, joined
from steward.core.storage.database import Transaction
from steward.core.text import counted
from steward.study.ask import handover, notebook
from steward.study.generation.llm import author, budget, prompts
from steward.study.generation.llm.plan import plan
from steward.study.items import checks, quotes
from steward.study.library import contents
from steward.study.library.catalogue import Catalogue, Selection
from steward.study.library.contents import Passage
from steward.study.line.commands import FEWEST_WORDS, USUAL_COUNTS, Command, Name
from steward.study.practice import history
from steward.study.results import ASSISTANT, RULES, Evidence, Generated
from steward.study.scope import Scope, evenly
from steward.study.settings import StudySettings

MOST_PASSAGES_FOR_RULES = 3_000


@dataclass(frozen=True)
class RuleInputs:
    """What the rules need of the user's data, besides the scope, to make questions and cards."""

    around: list[Passage]
    """The whole of the scope's files, for distractors."""
    quotes_used: dict[Name, set[str]]


def rule_inputs(
    tx: Transaction, known: Catalogue, commands: Sequence[Command], scope: Scope
) -> RuleInputs | None:
    """None if no command makes items."""
    used = {each.name: history.quotes_used(tx, each.name) for each in commands if each.name in USUAL_COUNTS}
    if not used:
        return None
    files = set(scope.files)
    whole = [Selection.of(each) for each in known.materials if each.file in files]
    is_too_much = sum(each.material.passages for each in whole) > MOST_PASSAGES_FOR_RULES
    return RuleInputs([] if is_too_much else contents.passages_in(tx, whole), used)


async def run_command(
    call: Call,
    command: Command,
    scope: Scope,
    inputs: RuleInputs | None,
    confirmed: bool,
    deadline: float,
    cell_id: str | None = None,
) -> Generated:
    """A model's job saves its own result. The rules give a draft, which is for `save_draft`."""
    model = language_model.configured(call.settings)
    try:
        if model:
            job_id, result_id = await call.write(_start_job, call, model, command, scope, confirmed, cell_id)
        else:
            return await _draft(call, command, scope, inputs)
    except StewardError as error:
        author_name = model.name if model else RULES
        await call.write(history.record, command.name, scope.files, author_name, error=error.code)
        raise
    seconds = max(deadline - anyio.current_time(), 0)
    return await outcome_of(call, command.name, job_id, result_id, seconds)


def save_draft(tx: Transaction, call: Call, command: Command, scope: Scope, draft: Generated) -> None:
    if draft.value:
        history.save(tx, draft)
    history.record(tx, command.name, scope.files, draft.generated_by, result_id=draft.id)
    if call.origin.can_write_prose:
        draft.instructions = handover.instructions(command, draft.id)


async def outcome_of(
    call: Call, command: Name, job_id: str, result_id: str, seconds: float | None = None
) -> Generated:
    def relay(event: Event) -> None:
        # A job words its progress in English, since it cannot know who will follow it.
        if isinstance(event, Progress):
            call.progress(event.done, event.total, prompts.ACTIVITIES[command])

    job = await jobs.follow(replace(call, origin=replace(call.origin, listener=relay)), job_id, seconds)
    if job.error:
        raise job.error
    generated = await call.read(history.get, result_id)
    if generated.pending:
        next_step = by_audience(
            f"Fetch the rest with get_result, id {result_id}.",
            terminal=f"See the rest: steward study history {result_id}",
            page="",
        )
        generated.notes.append(joined(_("Still being written."), next_step))
    return generated


def _start_job(
    tx: Transaction,
    call: Call,
    model: LanguageModel,
    command: Command,
    scope: Scope,
    confirmed: bool,
    cell_id: str | None,
) -> tuple[str, str]:
    work, covers, is_whole = plan(model, command, scope)
    if work.tokens > call.settings.of(StudySettings).costly_tokens and not confirmed:
        size = f"about {work.tokens:,} tokens in {counted(len(work.parts), 'request')}"
        raise StewardError(
            "TOO_LARGE",
            by_audience(
                f"/{command.name} would send {model.name} {size}.",
                page=_(
                    "This would send {model} about {tokens} tokens.", model=model.name, tokens=work.tokens
                ),
            ),
            "Repeat it with confirm, or name fewer pages.",
            terminal="Confirm it, or name fewer pages.",
            page=_("Go ahead, or name fewer pages."),
            field="confirm",
        )
    budget.spend(tx, call.caller, command.name)
    generated = history.blank(command.name, scope.title, model.name)
    generated.pending, generated.covers = True, covers
    if not is_whole and command.name in ("podsumuj", "tlumacz"):
        generated.notes.append(
            _("The material is too long to take whole, so this covers only a part. Name pages for more.")
        )
    history.save(tx, generated)
    result_id = str(generated.id)
    if cell_id:
        notebook.attach(tx, cell_id, result_id)
    execution_id = history.record(tx, command.name, scope.files, model.name, result_id=result_id)
    payload = author.Payload(plan=work, result_id=result_id, execution_id=execution_id)
    return jobs.start(tx, author.JOB, payload.model_dump(mode="json"), key=result_id), result_id


async def _draft(call: Call, command: Command, scope: Scope, inputs: RuleInputs | None) -> Generated:
    generated = history.blank(command.name, scope.title, RULES)
    call.progress(0, message=prompts.ACTIVITIES[command.name])
    if command.name == "tlumacz":
        if not call.origin.can_write_prose:
            language_model.required(call.settings, _("Translation"))
        generated.generated_by = ASSISTANT
        generated.text, note = handover.text_to_translate(scope)
        generated.notes += [note] if note else []
    elif command.name == "podsumuj":
        await to_thread.run_sync(_summarise, generated, scope)
    elif inputs:
        await to_thread.run_sync(_make_items, generated, command, scope, inputs)
    return generated


def _summarise(generated: Generated, scope: Scope) -> None:
    from steward.study.generation.rules.summary import summarise, wording

    read = evenly(scope.passages, MOST_PASSAGES_FOR_RULES)
    chosen = summarise(read, scope.language)
    generated.summary = " ".join(map(wording, chosen))
    generated.evidence = [Evidence(**vars(each.passage), quote=each.quote) for each in chosen]
    generated.covers = scope.covered_by(read)
    generated.notes.append(_("Made by rules: these are the material's own most central sentences."))
    if len(generated.summary.split()) < FEWEST_WORDS:
        generated.notes.append(
            _("The material has too few short sentences for {fewest} words.", fewest=FEWEST_WORDS)
        )


def _make_items(generated: Generated, command: Command, scope: Scope, inputs: RuleInputs) -> None:
    from steward.study.generation.rules.selection import drafts

    asked = evenly(scope.passages, MOST_PASSAGES_FOR_RULES)
    topic = "" if scope.selections else scope.title
    used = inputs.quotes_used[command.name]
    for draft, passage in drafts(command, asked, inputs.around, scope.language, used, topic):
        checks.admit(generated, command, draft, partial(quotes.find_quote, passages=[passage]))
    generated.notes.append(
        _("Made by rules, from the material's definitions and key figures, in its own language.")
    )
    if len(generated.items) < command.wanted:
        generated.notes.append(
            _(
                "The rules found {found} of {wanted} worth asking. "
                "More pages, an assistant or a language model will give more.",
                found=len(generated.items),
                wanted=command.wanted,
            )
        )
