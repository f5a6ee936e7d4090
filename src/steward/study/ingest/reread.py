"""Reading again, in the background, what an earlier release's readers stored."""

from contextlib import suppress

from anyio import to_thread
from sqlalchemy import select

from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.storage.database import Row, Transaction
from steward.study.documents import formats
from steward.study.ingest import intake, store
from steward.study.ingest.store import Incoming, Indexed
from steward.study.search import embedding
from steward.study.tables import materials, originals, passages

JOB = "study.reread"


async def start_for_everyone(runtime: Runtime) -> None:
    await runtime.catch_up_everyone(store.read_by_older_readers, start_if_due)


def start_if_due(tx: Transaction) -> None:
    if store.read_by_older_readers(tx):
        jobs.start(tx, JOB, {}, key=JOB)


async def run_job(call: Call, job: jobs.Job) -> None:
    for material_id in await call.read(store.read_by_older_readers):
        # What cannot be read now stays as it was read then.
        with suppress(StewardError):
            await _reread(call, material_id)
        await call.write(store.mark_as_read, material_id)


async def _reread(call: Call, material_id: str) -> None:
    whole = select(materials, originals.c.content).where(
        materials.c.id == material_id, originals.c.material_id == materials.c.id
    )
    if (row := await call.read(lambda tx: tx.first(whole))) is None:
        return
    encoding = await call.read(store.named_encoding, material_id)
    decoded = None
    if row.type in formats.TEXT_FORMATS:
        decoded = await to_thread.run_sync(formats.decode, row.name, row.content, encoding)
    file = Incoming(row.name, row.category, row.type, row.content, row.digest, decoded, encoding)
    indexed = await call.compute(store.index, file.name, await intake.pages_of(call, file))
    await call.write(_replace, call, row, file, indexed)


def _replace(tx: Transaction, call: Call, old: Row, file: Incoming, indexed: Indexed) -> None:
    """Not if it reads the same, or the user has replaced or deleted it meanwhile."""
    own = select(passages.c.text).where(passages.c.material_id == old.id).order_by(passages.c.number)
    stored = list(tx.scalars(own))
    if stored == [chunk.text for chunk in indexed.chunks]:
        for number, page in enumerate(indexed.pages, 1):
            if any(page.features.values()):
                on_it = passages.c.material_id == old.id, passages.c.page == number
                tx.execute(passages.update().where(*on_it).values(page.features))
    elif stored:
        store.put(tx, file, indexed, 0, old)
        if embedding.is_on(call.settings):
            embedding.start(tx)
