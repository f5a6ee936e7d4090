"""Taking files in. A scan, and whatever outlasts the caller's patience, is left to a job."""

import hashlib
from typing import Literal

import anyio
from anyio import to_thread
from sqlalchemy import select

from steward.core.ai import ocr
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.calls.files import MEGABYTE, upload_limit_mb
from steward.core.calls.models import Result
from steward.core.errors import StewardError
from steward.core.extras import install_command
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import new_id
from steward.study.documents import formats, layout, pdf, plain
from steward.study.ingest import store
from steward.study.ingest.store import Incoming, named
from steward.study.library.contents import page_ranges
from steward.study.search import embedding
from steward.study.tables import unread

JOB = "study.read"
PAGES_DRAWN_AT_ONCE = 4


class Outcome(Result):
    file: str
    category: str
    status: Literal["added", "replaced", "unchanged", "reading", "refused"]
    pages: int | None = None
    note: str | None = None


def check(call: Call, name: str, category: str, content: bytes) -> Incoming:
    limit = upload_limit_mb(call.settings, call.caller)
    if len(content) > limit * MEGABYTE:
        size = f"{len(content) / MEGABYTE:,.1f}"
        raise StewardError("TOO_LARGE", f"{name} has {size} MB, and the limit is {limit} MB. Split it.")
    kind = formats.format_of(name, content)
    # The same text in another encoding is the same material.
    essence = content if kind == "pdf" else formats.decode(name, content).strip().encode()
    return Incoming(name, category, kind, content, hashlib.sha256(essence).hexdigest())


async def add_file(call: Call, file: Incoming, deadline: float) -> Outcome:
    old = await call.read(store.current_version, file)
    if old and old.digest == file.digest:
        await call.write(store.forget_unread, file)
        return Outcome(file=file.name, category=file.category, status="unchanged", pages=old.pages)
    with anyio.CancelScope(deadline=deadline):
        if outcome := await _read(call, file):
            return outcome
    job = await jobs.follow(call, await call.write(_queue, file), max(deadline - anyio.current_time(), 0))
    if job.error:
        raise job.error
    if job.result:
        return Outcome(**job.result)
    note = "It is being read in the background. list_materials shows when it is ready."
    return Outcome(file=file.name, category=file.category, status="reading", note=note)


async def read_in_background(call: Call, job: jobs.Job) -> dict[str, object] | None:
    this = unread.c.id == job.payload["id"]
    row = await call.read(lambda tx: tx.first(select(unread).where(this, unread.c.problem.is_(None))))
    if row is None:
        return None
    try:
        file = await to_thread.run_sync(check, call, row.name, row.category, row.content)
        outcome = await _read(call, file, (row.id, dict(row.recognised)))
    except StewardError as error:
        failed = unread.update().where(this).values(problem=error.message, content=b"", recognised={})
        await call.write(lambda tx: tx.execute(failed))
        raise
    return outcome.model_dump() if outcome else None


async def _read(
    call: Call, file: Incoming, queued: tuple[str, dict[str, str]] | None = None
) -> Outcome | None:
    """None for a scan that is not `queued`, which is its row's id and the pages recognised so far."""
    note, ocr_pages = None, 0
    if file.type == "pdf":
        parsed = await pdf.parse(call.settings, file.name, file.content)
        scans = [index for index, page in enumerate(parsed.pages) if page.is_scan]
        if scans and not ocr.has_ocr():
            note = await _without_ocr(call, file, parsed, scans)
        elif scans:
            if queued is None:
                return None
            await _recognise(call, file, parsed, scans, *queued)
            note, ocr_pages = f"Read by OCR, which makes mistakes: {_listed(scans)}.", len(scans)
        pages = await to_thread.run_sync(layout.lay_out, parsed)
    else:
        pages = await to_thread.run_sync(lambda: plain.read_pages(formats.decode(file.name, file.content)))
    indexed = await to_thread.run_sync(store.index, file.name, pages, abandon_on_cancel=True)

    def save(tx: Transaction) -> Outcome | None:
        if queued and not tx.first(select(unread.c.id).where(unread.c.id == queued[0])):
            return None  # It was deleted or replaced meanwhile.
        status = store.save(tx, file, indexed, ocr_pages)
        if embedding.is_on(call.settings):
            embedding.start(tx)
        return Outcome(file=file.name, category=file.category, status=status, pages=len(pages), note=note)

    return await call.write(save)


async def _without_ocr(call: Call, file: Incoming, parsed: pdf.RawPdf, scans: list[int]) -> str:
    advice = f"Install the ocr extra and add the file again: {install_command('ocr')}"
    if any(page.text.strip() for page in parsed.pages if not page.is_scan):
        return f"Left out, as pictures with no text layer: {_listed(scans)}. {advice}"
    error = formats.refusal(file.name, f"is a scan with no text layer, so it needs OCR. {advice}")
    # Remembered, so that a later @mention of it gets this advice and not "no such file".
    await call.write(_note_unread, file, error.message)
    raise error


async def _recognise(
    call: Call, file: Incoming, parsed: pdf.RawPdf, scans: list[int], row_id: str, known: dict[str, str]
) -> None:
    saving = unread.update().where(unread.c.id == row_id)
    while batch := [index for index in scans if str(index) not in known][:PAGES_DRAWN_AT_ONCE]:
        for index, image in zip(
            batch, await pdf.draw(call.settings, file.name, file.content, batch), strict=True
        ):
            call.progress(len(known), len(scans), f"Reading the scan {file.name}")
            lines = await to_thread.run_sync(ocr.read_lines, image)
            known[str(index)] = "\r\n".join(line.text for line in lines)
        await call.write(lambda tx: tx.execute(saving.values(recognised=known)))
    for index in scans:
        parsed.pages[index].text, parsed.pages[index].heights = known[str(index)], []


def _listed(indexes: list[int]) -> str:
    return f"page{'s' * (len(indexes) > 1)} {page_ranges(index + 1 for index in indexes)}"


def _queue(tx: Transaction, file: Incoming) -> str:
    same = named(unread, file.name, file.category), unread.c.content == file.content
    row_id = tx.scalar(select(unread.c.id).where(*same)) or _note_unread(tx, file, None)
    waiting = jobs.find_open(tx, JOB, row_id)
    return waiting.id if waiting else jobs.start(tx, JOB, {"id": row_id}, key=row_id)


def _note_unread(tx: Transaction, file: Incoming, problem: str | None) -> str:
    store.forget_unread(tx, file)
    row = {"id": new_id(), "name": file.name, "category": file.category, "problem": problem}
    tx.insert(unread, [row | {"recognised": {}, "content": b"" if problem else file.content}])
    return str(row["id"])
