"""Saving what an assistant wrote, after the same checks as everything else."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.models import Input
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, joined
from steward.core.storage.database import Transaction
from steward.study import scope
from steward.study.ask import sizing
from steward.study.documents.document import picture_id_of
from steward.study.items import checks
from steward.study.items.checks import Draft
from steward.study.items.quotes import find_quote
from steward.study.library import catalogue, contents, images
from steward.study.library.catalogue import Catalogue, Selection
from steward.study.library.contents import Passage
from steward.study.line.commands import MAX_ITEMS, Command
from steward.study.operations.arguments import Label
from steward.study.practice import history, pictures
from steward.study.results import ASSISTANT, RULES, Evidence, Generated, Source

PAGES_SEARCHED = 20

Text = Annotated[str, Field(max_length=5000)]
Title = Annotated[str | None, Field(max_length=200, description="Its subject.")]
GivenText = Annotated[str | None, Field(max_length=200_000, description="The source, if no file.")]
Replaces = Annotated[str | None, Field(max_length=100, description="A rule-made draft to drop.")]


class Supported(Input):
    quote: Text = Field(description="The proof, word for word.")
    file: Text | None = Field(None, description="The quote's.")
    page: int | None = Field(None, ge=1, le=999_999, description="Its page.")
    picture: bool = Field(False, description="Show its figure.")


class NewOption(Input):
    option: Text = Field(description="An answer.")
    isCorrect: bool = Field(False, description="It is right.")


class NewQuestion(Supported):
    question: Text = Field(description="The question.")
    answers: list[NewOption] = Field(max_length=20, description="Two to five.")
    multiple: bool = Field(False, description="Several are right.")
    explanation: Text = Field("", description="Shown afterwards.")


class NewCard(Supported):
    questionText: Text = Field(description="The front.")
    answerText: Text = Field(description="The back.")


async def save_test(
    call: Call,
    questions: Annotated[
        list[NewQuestion], Field(min_length=1, max_length=MAX_ITEMS, description="New ones.")
    ],
    title: Title = None,
    context: GivenText = None,
    course: Label = None,
    category: Label = None,
    replaces: Replaces = None,
) -> Generated:
    """Save questions that you wrote. Each needs one right answer, distinct options and a real quote.

    Failures are in `rejected`, and give-aways in `evidence[].flags`.
    """
    drafts = [
        (
            Draft(
                each.question,
                [(answer.option, answer.isCorrect) for answer in each.answers],
                each.quote,
                each.explanation,
                each.multiple,
            ),
            each,
        )
        for each in questions
    ]
    return await _save(
        call, Command("utworz", course=course, category=category), drafts, title, context, replaces
    )


async def save_flashcards(
    call: Call,
    flashcards: Annotated[list[NewCard], Field(min_length=1, max_length=MAX_ITEMS, description="New ones.")],
    title: Title = None,
    context: GivenText = None,
    replaces: Replaces = None,
) -> Generated:
    """Add cards that you wrote to the deck, each with a real quote. Failures are in `rejected`.

    A known question gets the new answer, unless the user corrected it.
    """
    drafts = [(Draft.of(each.questionText, each.answerText, [], each.quote), each) for each in flashcards]
    return await _save(call, Command("flashcards"), drafts, title, context, replaces)


async def _save(
    call: Call,
    command: Command,
    drafts: Sequence[tuple[Draft, Supported]],
    title: str | None,
    context: str | None,
    replaces: str | None,
) -> Generated:
    generated = history.blank(command.name, title or "", ASSISTANT)
    known, illustrated = await call.read(
        lambda tx: _admit(call.within(tx), generated, command, drafts, context)
    )
    figures = await _figures(call, known, illustrated)
    files = list(dict.fromkeys(each.file for each in generated.evidence if each.file))
    generated.title = generated.title or ", ".join(files[:3]) or drafts[0][0].question[: scope.LONGEST_TITLE]

    def store(tx: Transaction) -> Generated:
        pictures.keep(tx, figures)
        history.save(tx, generated)
        history.record(tx, command.name, files, ASSISTANT, result_id=generated.id)
        if replaces and (draft_result := history.find(tx, replaces)) and draft_result.generated_by == RULES:
            history.delete(tx, replaces, keep_touched=True)
        return sizing.fitted(generated, call.origin.room)

    return await call.commit(store)


def _admit(
    call: Call,
    generated: Generated,
    command: Command,
    drafts: Sequence[tuple[Draft, Supported]],
    context: str | None,
) -> tuple[Catalogue, list[Evidence]]:
    """Returns the evidence of the items that want a picture."""
    known, illustrated = catalogue.load(call.tx), []
    with catalogue.blaming("context"):
        given = (
            scope.of_context(call.tx, call.runtime, known, context, literal=True).passages if context else []
        )
    for draft, place in drafts:
        evidence = checks.admit(generated, command, draft, partial(_find, call, known, given, place))
        illustrated += [evidence] if evidence and place.picture else []
    if not generated.items:
        reasons = (
            joined(f"({number})", each.reason) for number, each in enumerate(generated.rejected or [], 1)
        )
        field = "flashcards" if command.name == "flashcards" else "questions"
        cause = joined(_("Nothing was saved."), *reasons)
        raise StewardError("VALIDATION_ERROR", cause, _("Correct them, and save again."), field=field)
    return known, illustrated


async def _figures(call: Call, known: Catalogue, illustrated: list[Evidence]) -> dict[str, bytes]:
    """Only the figure, since the rest of the page has the answer. A copy outlives the file's version."""
    by_page: dict[tuple[str | None, int | None], bytes | None] = {}
    for evidence in illustrated:
        if (place := (evidence.file, evidence.page)) not in by_page and evidence.file and evidence.page:
            by_page[place] = await images.of_page(
                call, known.file(evidence.file), evidence.page, figure_only=True
            )
        if figure := by_page.get(place):
            evidence.pictures = [picture_id_of(figure)]
        else:
            evidence.flags.append(_("Its page has no figure, so it was saved without a picture."))
    return {picture_id_of(figure): figure for figure in by_page.values() if figure}


def _find(call: Call, known: Catalogue, given: list[Passage], place: Supported, quote: str) -> Source | None:
    """Where the author says that it is, or else wherever it is: a wrong page is corrected, not believed."""
    from steward.study.search.retrieval import search

    within = known.select(place.file) if place.file and known.knows(place.file) else []
    named = [replace(each, first=place.page, last=place.page) for each in within if place.page]
    if source := find_quote(quote, contents.passages_in(call.tx, named)):
        return source
    for selections in filter(None, (within, [Selection.of(each) for each in known.materials])):
        hits = search(call.tx, call.runtime, quote, selections, PAGES_SEARCHED, by_meaning=False).hits
        if source := find_quote(quote, (hit.passage for hit in hits)):
            return source
    return find_quote(quote, given)


OPERATIONS = [
    Operation(save_test, "changes", "Save a test", replayable=True),
    Operation(save_flashcards, "changes", "Save flashcards", replayable=True),
]
