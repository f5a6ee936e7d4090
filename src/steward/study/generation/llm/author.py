"""The job in which the model carries out a command. Each request's yield is saved before the next is sent."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy import select

from steward.core.ai import language_model
from steward.core.ai.language_model import Reply, UnusableReply
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, joined
from steward.core.storage.database import Transaction
from steward.study.documents.language import sentences
from steward.study.generation.llm import budget, prompts
from steward.study.generation.llm.plan import REMARK_SHARE, Plan, items_at_once
from steward.study.items import checks, quotes
from steward.study.library.contents import Passage
from steward.study.line.commands import FEWEST_WORDS, MOST_WORDS
from steward.study.practice import history
from steward.study.results import Evidence, Generated, Usage
from steward.study.tables import results

T = TypeVar("T")

JOB = "study.write"
FAILURES_IN_A_ROW = 3


class Payload(BaseModel, defer_build=True):
    plan: Plan
    result_id: str
    execution_id: str


async def run_job(call: Call, job: jobs.Job) -> None:
    payload = Payload(**job.payload)
    generated = await call.read(history.find, payload.result_id)
    if generated is None or not generated.pending:
        return
    parts = select(results.c.finished_parts).where(results.c.id == payload.result_id)
    author = _Author(call, payload, generated, await call.read(lambda tx: tx.scalar(parts)))
    failure = None
    try:
        await author.write()
    except StewardError as error:
        failure = error
    await call.write(author.finish, failure)
    if failure and not generated.value:
        raise failure


class _Author:
    def __init__(self, call: Call, payload: Payload, generated: Generated, finished_parts: list[str]) -> None:
        self._call = call
        self._payload = payload
        self._plan = payload.plan
        self._generated = generated
        self._finished = finished_parts
        self._passages = list(chain(*payload.plan.parts))

    async def write(self) -> None:
        self._model = language_model.required(self._call.settings, _("This command"))
        self._room = budget.material_tokens(self._model)
        match self._generated.command:
            case "podsumuj":
                await self._summarise()
            case "tlumacz":
                await self._translate()
            case _:
                await self._write_items()

    def finish(self, tx: Transaction, failure: StewardError | None) -> None:
        generated = self._generated
        generated.pending = False
        if failure:
            generated.stopped_early = True
            generated.notes.append(joined(_("Stopped early."), failure.message))
        self._save(tx)
        history.amend(tx, self._payload.execution_id, generated.usage, error=failure and failure.code)
        if not generated.value:
            tx.execute(results.delete().where(results.c.id == generated.id))
            history.amend(tx, self._payload.execution_id, generated.usage, result_id=None)

    async def _write_items(self) -> None:
        generated, command, parts = self._generated, self._plan.command, self._plan.parts
        shape: type[prompts.Cards | prompts.Questions] = (
            prompts.Cards if command.name == "flashcards" else prompts.Questions
        )
        at_once, failures = items_at_once(self._model), 0
        for attempt in range(2 * -(-command.wanted // at_once) + 1):
            if (missing := command.wanted - len(generated.items)) <= 0:
                return
            self._call.progress(len(generated.items), command.wanted, prompts.ACTIVITIES[command.name])
            task = prompts.for_items(command, min(missing, at_once), self._plan.language)
            material = self._with_remarks(parts[attempt % len(parts)], prompts.remarks(generated))
            try:
                reply = await self._model.fill(
                    shape, task, material, max_tokens=budget.reply_tokens(self._model)
                )
            except StewardError as error:
                failures += 1
                can_recover = isinstance(error, UnusableReply) or (
                    error.code == "TIMEOUT" and generated.items
                )
                if not can_recover or failures == FAILURES_IN_A_ROW:
                    raise
                continue
            failures = 0
            for draft in self._counted(reply).drafts():
                if len(generated.items) < command.wanted:
                    checks.admit(
                        generated, command, draft, partial(quotes.find_quote, passages=self._passages)
                    )
            if not await self._call.write(self._save):
                return
        if len(generated.items) < command.wanted:
            reasons = " ".join(dict.fromkeys(each.reason for each in generated.rejected or []))
            raise UnusableReply(
                self._model.name,
                f"{len(generated.items)} of {command.wanted} items passed the checks. {reasons}",
            )

    async def _translate(self) -> None:
        task = prompts.TRANSLATE.format(language=self._plan.language)
        for part in self._plan.parts[len(self._finished) :]:
            self._finished.append(await self._text(task, "\n\n".join(passage.text for passage in part)))
            self._generated.translation = "\n\n".join(self._finished)
            await self._call.write(self._save)

    async def _summarise(self) -> None:
        parts, task = self._plan.parts, prompts.SUMMARISE.format(language=self._plan.language)
        if len(parts) == 1:
            material = self._with_remarks(parts[0], "")
        else:
            for part in parts[len(self._finished) :]:
                self._finished.append(await self._text(task, budget.numbered(part)))
                await self._call.write(self._save)
            share = self._room // len(parts) - 1
            material = "\n\n".join(budget.within(summary, share) for summary in self._finished)
        summary = await self._text(task, material)
        fewest = min(FEWEST_WORDS, len(material.split()) // 2)
        if not fewest <= (length := len(summary.split())) <= MOST_WORDS:
            summary = await self._text(f"{task} Your last try had {length} words.", material)
        self._generated.summary = summary = _within_words(summary)
        if len(summary.split()) < fewest:
            self._generated.notes.append(_("The model wrote fewer than {fewest} words.", fewest=FEWEST_WORDS))
        support = (quotes.support_for(sentence, self._passages) for sentence in sentences(summary))
        self._generated.evidence = list(
            {each.quote: Evidence(**vars(each)) for each in support if each}.values()
        )

    async def _text(self, task: str, material: str) -> str:
        self._call.progress(
            len(self._finished), len(self._plan.parts), prompts.ACTIVITIES[self._generated.command]
        )
        reply = await self._model.write(task, material, max_tokens=budget.reply_tokens(self._model))
        if reply.is_cut:
            self._generated.add_note(prompts.CUT_SHORT)
        if text := self._counted(reply).strip():
            return text
        raise UnusableReply(self._model.name, "it is empty.")

    def _with_remarks(self, part: Sequence[Passage], remarks: str) -> str:
        room = int(self._room * REMARK_SHARE) - 15
        focus = budget.within(self._plan.focus, room // 2 if remarks else room)
        extras = (focus and f"Focus on: {focus}", budget.within(remarks, room // 2 if focus else room))
        return "\n\n".join(filter(None, (budget.numbered(part), *extras)))

    def _counted(self, reply: Reply[T]) -> T:
        usage = self._generated.usage = self._generated.usage or Usage()
        usage.input_tokens += reply.input_tokens
        usage.output_tokens += reply.output_tokens
        return reply.value

    def _save(self, tx: Transaction) -> bool:
        """False if the user has deleted the result meanwhile."""
        history.amend(tx, self._payload.execution_id, self._generated.usage)
        if is_wanted := bool(tx.first(select(results.c.id).where(results.c.id == self._generated.id))):
            history.save(tx, self._generated, self._finished if self._generated.pending else ())
        return is_wanted


def _within_words(text: str) -> str:
    if len(text.split()) <= MOST_WORDS:
        return text
    start = " ".join(text.split()[:MOST_WORDS])
    whole = " ".join(sentences(start)[:-1])
    return whole if len(whole.split()) >= FEWEST_WORDS else f"{start}…"
