"""Fitting a result to its caller's room. Items come first, then their evidence, then passages."""

from collections.abc import Sequence
from typing import TypeVar

from steward.core.calls import paging
from steward.study.ask import handover
from steward.study.library.contents import Passage
from steward.study.results import AskResult, Generated

R = TypeVar("R", Generated, AskResult)

KEPT_FOR_PASSAGES = 5_000


def fitted(result: R, room: int | None, sources: Sequence[Passage] = (), offset: int = 0) -> R:
    """A result with `instructions` gets a sample of the `sources`, unless it has passages of its own."""
    if room is None:
        return result
    ranked, result.passages = result.passages, None
    for_items = room - (KEPT_FOR_PASSAGES if result.instructions else 0)
    if isinstance(result, Generated):
        result = _page(result, offset, for_items)
    else:
        _drop_evidence(result, for_items)
    left = min(room - _size(result), handover.PASSAGE_CHARACTERS)
    if ranked is not None:
        result.passages = paging.fitting(ranked, left)
    elif result.instructions and sources:
        result.passages = handover.excerpts(sources, left)
    return result


def _page(whole: Generated, offset: int, room: int) -> Generated:
    """As many items, each with its evidence, as fit; or that much of a translation."""
    if whole.translation:
        end = offset + room * 3 // 4
        rest = paging.encode_cursor(end) if end < len(whole.translation) else None
        return whole.model_copy(update={"translation": whole.translation[offset:end], "next_cursor": rest})
    field = "flashcards" if whole.flashcards else "questions"
    page = whole
    for end in range(len(whole.items), offset, -1):
        rest = paging.encode_cursor(end) if end < len(whole.items) else None
        part = {field: whole.items[offset:end], "evidence": whole.evidence[offset:end], "next_cursor": rest}
        notes = [*whole.notes, "There are more: call get_result with next_cursor."] if rest else whole.notes
        page = whole.model_copy(update=part | {"notes": notes})
        if _size(page) <= room:
            break
    return page


def _drop_evidence(result: AskResult, room: int) -> None:
    for report in sorted(result.reports.values(), key=lambda report: -len(report.evidence)):
        if report.evidence and _size(result) > room:
            report.evidence = []
            report.notes.append(f"The evidence did not fit here: get_result has it, under id {report.id}.")


def _size(result: Generated | AskResult) -> int:
    return len(result.model_dump_json())
