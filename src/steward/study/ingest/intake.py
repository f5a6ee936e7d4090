"""Taking files in. A scan, and whatever outlasts the caller's patience, is left to a job."""

import hashlib
from functools import partial
from typing import Literal

import anyio
from anyio import to_thread
from sqlalchemy import select

from steward.core.ai import ocr
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.calls.files import MEGABYTE, upload_limit_mb
from steward.core.calls.models import Omissible, Remark, Result
from steward.core.errors import StewardError
from steward.core.extras import install_command
from steward.core.i18n.messages import _, as_data, by_audience, from_data, joined
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import new_id
from steward.study.documents import formats, parsing, plain
from steward.study.documents.document import Page
from steward.study.documents.pdf.raw import RawPage, RawPdf
from steward.study.ingest import store
from steward.study.ingest.store import Incoming, named
from steward.study.library.catalogue import problem_columns
from steward.study.library.contents import page_ranges
from steward.study.search import embedding
from steward.study.settings import StudySettings
from steward.study.tables import unread

JOB = "study.read"
PAGES_DRAWN_AT_ONCE = 4


Status = Literal["added", "replaced", "unchanged", "reading", "refused"]


class Outcome(Result):
    file: str
    category: str
    status: Status
    pages: int | None = None
    note: Remark | None = None
    assumed_encoding: Omissible[str] = None

    @classmethod
    def of(
        cls, file: Incoming, status: Status, pages: int | None = None, note: str | None = None
    ) -> "Outcome":
        outcome = cls(file=file.name, category=file.category, status=status, pages=pages, note=note)
        if file.decoded and file.decoded.remark:
            outcome.note, outcome.assumed_encoding = (
                joined(note or "", file.decoded.remark),
                file.decoded.assumed,
            )
        return outcome


def check_size(call: Call, name: str, content: bytes) -> None:
    limit = upload_limit_mb(call.settings, call.caller)
    if len(content) > limit * MEGABYTE:
        size = len(content) / MEGABYTE
        cause = _(
            "{name} has {size:,.1f} MB, and the limit is {limit} MB.", name=name, size=size, limit=limit
        )
        raise StewardError("TOO_LARGE", cause, _("Split it."))


def check(
    call: Call,
    name: str,
    category: str,
    content: bytes,
    encoding: str | None = None,
    is_pasted: bool = False,
    may_replace: bool = True,
) -> Incoming:
    check_size(call, name, content)
    kind = formats.format_of(name, content)
    decoded = None
    if kind in formats.TEXT_FORMATS:
        decoded = formats.pasted(name, content) if is_pasted else formats.decode(name, content, encoding)
    # Of the text: saved in another encoding it is the same material, and read in another it is a new version.
    digest = hashlib.sha256(decoded.text.strip().encode() if decoded else content).hexdigest()
    return Incoming(
        name, category, kind, content, digest, decoded, encoding if decoded else None, is_pasted, may_replace
    )


async def add_file(call: Call, file: Incoming, deadline: float) -> Outcome:
    old = await call.read(store.current_version, file)
    is_a_guess = file.decoded and file.decoded.assumed
    if old and is_a_guess and (encoding := await call.read(store.named_encoding, old.id)):
        # A guess must not undo what the user has said of this file.
        again = partial(check, call, file.name, file.category, file.content, may_replace=file.may_replace)
        file = await to_thread.run_sync(again, encoding)
    # To refuse before a long read. The write checks again.
    store.check_name_is_free(file, old)
    if old and old.digest == file.digest:
        await call.write(store.forget_unread, file)
        return Outcome.of(file, "unchanged", old.pages)
    with anyio.CancelScope(deadline=deadline):
        if outcome := await _read(call, file):
            return outcome
    job = await jobs.follow(call, await call.write(_queue, file), max(deadline - anyio.current_time(), 0))
    if job.error:
        raise job.error
    if job.result:
        return Outcome(**job.result | {"note": from_data(job.result.get("note_data", job.result["note"]))})
    next_step = by_audience(
        "list_materials shows when it is ready.",
        terminal="steward study list shows when it is ready.",
        page="",
    )
    return Outcome.of(file, "reading", note=joined(_("It is being read in the background."), next_step))


async def read_in_background(call: Call, job: jobs.Job) -> dict[str, object] | None:
    this = unread.c.id == job.payload["id"]
    row = await call.read(lambda tx: tx.first(select(unread).where(this, unread.c.problem.is_(None))))
    if row is None:
        return None
    try:
        options = {name: value for name, value in job.payload.items() if name != "id"}
        file = await to_thread.run_sync(partial(check, call, row.name, row.category, row.content, **options))
        outcome = await _read(call, file, (row.id, dict(row.recognised)))
    except StewardError as error:
        failed = unread.update().where(this).values(problem_columns(error.message))
        await call.write(lambda tx: tx.execute(failed))
        raise
    return outcome.model_dump() | {"note_data": outcome.note and as_data(outcome.note)} if outcome else None


async def _read(
    call: Call, file: Incoming, queued: tuple[str, dict[str, str]] | None = None
) -> Outcome | None:
    """None for a scan that is not `queued`, which is its row's id and the pages recognised so far."""
    notes, ocr_pages = [], 0
    if file.type in ("pdf", "photo"):
        parsed = await _printed(call, file)
        scans = [index for index, page in enumerate(parsed.pages) if page.is_scan]
        if scans and not ocr.has_ocr():
            notes.append(await _without_ocr(call, file, parsed, scans))
        elif scans:
            if queued is None:
                return None
            await _recognise(call, file, parsed, scans, *queued)
            notes.append(_("Read by OCR, which makes mistakes: {pages}.", pages=_listed(scans)))
            ocr_pages = len(scans)
        if (index := parsed.tables_unread_from) is not None:
            notes.append(
                _("From page {page} on, tables are read as plain lines. Split the file.", page=index + 1)
            )
        pages = await _laid_out(call, parsed)
    else:
        pages = await pages_of(call, file)
    indexed = await call.compute(store.index, file.name, pages)

    def save(tx: Transaction) -> Outcome | None:
        if queued and not tx.first(select(unread.c.id).where(unread.c.id == queued[0])):
            return None  # It was deleted or replaced meanwhile.
        status = store.save(tx, file, indexed, ocr_pages)
        if embedding.is_on(call.settings):
            embedding.start(tx)
        return Outcome.of(file, status, len(pages), joined(*notes) or None)

    return await call.write(save)


async def pages_of(call: Call, file: Incoming) -> list[Page]:
    """Of the text that the file holds as text."""
    caps = call.settings.of(StudySettings).caps
    if file.decoded:
        read = partial(plain.read_pages, file.name, file.decoded.text, is_markdown=file.type == "md")
        return await call.parse(read, file.name, caps.for_text(file.content))
    if file.type in ("pptx", "docx"):
        from steward.study.documents import office

        return await call.parse(partial(office.read, file.type, file.name, file.content), file.name, caps)
    return await _laid_out(call, await _printed(call, file))


async def _laid_out(call: Call, printed: RawPdf) -> list[Page]:
    from steward.study.documents.pdf import layout

    return await call.compute(layout.lay_out, printed)


async def _printed(call: Call, file: Incoming) -> RawPdf:
    """A photo is a scan of one page."""
    if file.type == "photo":
        return RawPdf([RawPage("", [], "", is_scan=True)], [])
    caps = call.settings.of(StudySettings).caps
    return await call.parse(
        partial(parsing.parse_pdf, file.name, file.content, caps.seconds), file.name, caps
    )


async def _without_ocr(call: Call, file: Incoming, parsed: RawPdf, scans: list[int]) -> str:
    advice = _("Install the ocr extra and add the file again: {command}", command=install_command("ocr"))
    if any(page.text.strip() for page in parsed.pages if not page.is_scan):
        return joined(_("Left out, as pictures with no text layer: {pages}.", pages=_listed(scans)), advice)
    cause = _("{name} is a scan with no text layer, so it needs OCR.", name=file.name)
    error = StewardError("VALIDATION_ERROR", cause, advice)
    # Remembered, so that a later @mention of it gets this advice and not "no such file".
    await call.write(_note_unread, file, error.message)
    raise error


async def _recognise(
    call: Call, file: Incoming, parsed: RawPdf, scans: list[int], row_id: str, known: dict[str, str]
) -> None:
    caps = call.settings.of(StudySettings).caps
    saving = unread.update().where(unread.c.id == row_id)
    while batch := [index for index in scans if str(index) not in known][:PAGES_DRAWN_AT_ONCE]:
        images = (
            [file.content]
            if file.type == "photo"
            else await call.parse(partial(parsing.draw, file.name, file.content, batch), file.name, caps)
        )
        for index, image in zip(batch, images, strict=True):
            call.progress(len(known), len(scans), f"Reading the scan {file.name}")
            lines = await to_thread.run_sync(ocr.read_lines, image)
            known[str(index)] = "\r\n".join(line.text for line in lines)
        await call.write(lambda tx: tx.execute(saving.values(recognised=known)))
    for index in scans:
        parsed.pages[index].text, parsed.pages[index].heights = known[str(index)], []


def _listed(indexes: list[int]) -> str:
    listed = page_ranges(index + 1 for index in indexes)
    return _("pages {pages}", pages=listed) if len(indexes) > 1 else _("page {page}", page=listed)


def _queue(tx: Transaction, file: Incoming) -> str:
    same = named(unread, file.name, file.category), unread.c.content == file.content
    # A scan goes on from the pages that are read. A text starts anew, since its encoding may be another.
    row_id = (None if file.decoded else tx.scalar(select(unread.c.id).where(*same))) or _note_unread(
        tx, file, None
    )
    if waiting := jobs.find_open(tx, JOB, row_id):
        return waiting.id
    options = {"encoding": file.encoding, "is_pasted": file.is_pasted, "may_replace": file.may_replace}
    return jobs.start(tx, JOB, {"id": row_id} | options, key=row_id)


def _note_unread(tx: Transaction, file: Incoming, problem: str | None) -> str:
    store.forget_unread(tx, file)
    row = {"id": new_id(), "name": file.name, "category": file.category}
    tx.insert(
        unread, [row | (problem_columns(problem) if problem else {"recognised": {}, "content": file.content})]
    )
    return str(row["id"])
