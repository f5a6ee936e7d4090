"""Importing questions and cards."""

import re
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import Field

from steward.core.calls import jobs, paging
from steward.core.calls.call import Call
from steward.core.calls.files import Upload
from steward.core.calls.models import Remark, Result
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, joined
from steward.study.ingest import intake
from steward.study.library import catalogue
from steward.study.operations.arguments import Encoding
from steward.study.operations.materials import Deleted
from steward.study.practice import bank, linking
from steward.study.practice.bank import Bank, Skip
from steward.study.settings import StudySettings


class Imported(Result):
    imported: int
    questions: int
    cards: int
    already_had: int
    total_skipped: int
    skipped: list[Skip]
    """Those that the user had already come last."""
    notes: list[Remark]


class Banks(Result):
    banks: list[Bank]


class Linked(Result):
    is_done: bool


async def import_questions(
    call: Call,
    file: Annotated[Upload, Field(description="The bank.")],
    category: Annotated[str, Field(max_length=200, description="Its subject.")] = "",
    encoding: Encoding = None,
) -> Imported:
    """Import questions and cards: Wolfmed JSON, Anki, GIFT, Moodle XML, Quizlet or CSV."""
    from steward.study.banks import reader

    name = catalogue.file_name(file.name)
    with catalogue.blaming("file"):
        intake.check_size(call, name, file.content)
        caps = call.settings.of(StudySettings).caps
        # Pictures unpack, and a text may have them inline.
        may_unpack = reader.is_an_archive(name, file.content) or re.search(b"base64|<!ENTITY", file.content)
        read = partial(reader.read, name, file.content, encoding)
        entries, images, remark = await call.parse(
            read, name, caps if may_unpack else caps.for_text(file.content)
        )

    @cache
    def filed_under(own: str) -> str:
        return catalogue.category_path(f"{category}/{own}".strip("/") or PurePosixPath(name).stem)

    for entry in entries:
        entry.category = filed_under(entry.category)
    offered = await call.compute(bank.arrivals, name, entries)
    if all(each.entry.problem for each in offered):
        cause = _("{name} holds no question or card that can be read.", name=name)
        first = offered and _("The first: {reason}", reason=offered[0].entry.problem)
        next_step = _("Export it as Wolfmed JSON, an Anki package, GIFT, Moodle XML, Quizlet text or CSV.")
        raise StewardError("VALIDATION_ERROR", joined(cause, first or ""), next_step, field="file")
    skips = sorted(await call.write(bank.add, offered, images), key=lambda skip: skip.reason == bank.KNOWN)
    left_out = {skip.number for skip in skips}
    are_questions = [bool(each.entry.options) for each in offered if each.number not in left_out]
    return Imported(
        imported=len(are_questions),
        questions=sum(are_questions),
        cards=len(are_questions) - sum(are_questions),
        already_had=sum(skip.reason == bank.KNOWN for skip in skips),
        total_skipped=len(skips),
        skipped=paging.fitting(skips) if call.origin.room else skips,
        notes=[remark] if remark else [],
    )


def list_banks(call: Call) -> Banks:
    """The files that questions and cards were imported from."""
    return Banks(banks=bank.listed(call.tx))


def delete_bank(call: Call, name: Annotated[str, Field(min_length=1, max_length=255)]) -> Deleted:
    """Delete what was imported from a file, but for the cards that the user corrected."""
    bank.remove(call.tx, catalogue.file_name(name))
    return Deleted(deleted=name)


async def link_items(call: Call) -> Linked:
    """Wait until the imported items have been looked up in the materials."""
    if (job_id := await call.write(linking.start)) is None:
        return Linked(is_done=True)
    job = await jobs.follow(call, job_id)
    if job.error:
        raise job.error
    return Linked(is_done=job.state == "done")


OPERATIONS = [
    Operation(import_questions, "adds", "Import questions", idempotent=True),
    Operation(list_banks, "reads"),
    Operation(delete_bank, "changes", idempotent=True),
    Operation(link_items, "adds", idempotent=True),
]
