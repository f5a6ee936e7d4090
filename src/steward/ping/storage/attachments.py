"""The files that go with a ping."""

import mimetypes
from collections.abc import Sequence

from sqlalchemy import select

from steward.core.calls.files import MEGABYTE, Download, Upload
from steward.core.errors import StewardError
from steward.core.storage.database import Row, Transaction
from steward.ping.storage.tables import attachments

MAX_FILES, MAX_MEGABYTES = 4, 2


def checked(files: Sequence[Upload]) -> tuple[list[Upload], list[str]]:
    """The files to attach, and the names of the empty ones beside them, such as a folder may hold."""
    for file in files:
        if file.problem:
            raise StewardError("VALIDATION_ERROR", file.problem, "Leave it out.")
        if len(file.content) > MAX_MEGABYTES * MEGABYTE:
            cause = f"{file.name} is over {MAX_MEGABYTES} MB, the limit."
            raise StewardError("TOO_LARGE", cause, "Send the part that matters, or a smaller picture.")
    kept, empty = [file for file in files if file.content], [file.name for file in files if not file.content]
    if len(kept) > MAX_FILES:
        raise StewardError("TOO_LARGE", f"A ping takes {MAX_FILES} files at most.", "Send fewer.")
    if empty and not kept:
        raise StewardError("VALIDATION_ERROR", f"{empty[0]} is empty.", "Leave it out.")
    return kept, empty


def add(tx: Transaction, ping_id: str, files: Sequence[Upload]) -> None:
    for number, file in enumerate(files, 1):
        tx.insert(attachments, [{"ping_id": ping_id, "number": number, "content": file.content}])


def get(tx: Transaction, ping: Row, number: int) -> Download:
    content = tx.scalar(select(attachments.c.content).filter_by(ping_id=ping.id, number=number))
    if content is None:
        raise StewardError("NOT_FOUND", "That ping has no such attachment.", "They are numbered from 1.")
    name = ping.attachments[number - 1]
    media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return Download(name=name, media_type=media_type, content=content)
