"""Running the parser of PDF, PowerPoint and Word files, under its caps."""

import base64
import json
import math
import subprocess
import sys
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from anyio import to_thread

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.study.documents.document import Heading, Page
from steward.study.documents.formats import Format
from steward.study.documents.tables import Grid
from steward.study.settings import StudySettings


@dataclass
class RawPage:
    text: str
    heights: list[float]
    """Of each line's letters. Not measured where an outline names the headings."""
    label: str
    is_scan: bool
    tables: list[Grid] = field(default_factory=list)


@dataclass
class RawPdf:
    pages: list[RawPage]
    outline: list[tuple[int, int, str]]
    """Each entry's page index, level and title."""
    tables_unread_from: int | None = None


async def parse_pdf(settings: StudySettings, name: str, content: bytes) -> RawPdf:
    parsed = await _run(settings, "pdf", name, content)
    return RawPdf(
        [RawPage(**page) for page in parsed["pages"]], parsed["outline"], parsed["tables_unread_from"]
    )


async def parse_office(settings: StudySettings, kind: Format, name: str, content: bytes) -> list[Page]:
    return [
        Page(
            page["lines"],
            headings={line: Heading(*each) for line, each in page["headings"]},
            rows=set(page["rows"]),
        )
        for page in (await _run(settings, kind, name, content))["pages"]
    ]


async def draw(settings: StudySettings, name: str, content: bytes, indexes: list[int]) -> list[bytes]:
    return [
        base64.b64decode(image) for image in (await _run(settings, "pdf", name, content, *indexes))["images"]
    ]


async def _run(
    settings: StudySettings, kind: Format, name: str, content: bytes, *indexes: int
) -> dict[str, Any]:
    # -P keeps the working folder, which may be anybody's, off the import path.
    command = [sys.executable, "-P", "-m", f"{__package__}.child", kind]
    command += map(str, (settings.pdf_memory_mb, math.ceil(settings.pdf_seconds), *indexes))
    # In a thread, because a start that asyncio cancels halfway leaves the child unreaped.
    run = partial(subprocess.run, command, input=content, capture_output=True, timeout=settings.pdf_seconds)
    try:
        done = await to_thread.run_sync(run, abandon_on_cancel=True)
    except subprocess.TimeoutExpired:
        raise StewardError(
            "TIMEOUT",
            _("{name} took over {seconds:g} s to parse.", name=name, seconds=settings.pdf_seconds),
            _("Split it, or print it anew."),
        ) from None
    if done.returncode:
        raise StewardError(
            "VALIDATION_ERROR",
            _(
                "{name} stopped the parser: it is broken, or needs over {megabytes} MB of memory.",
                name=name,
                megabytes=settings.pdf_memory_mb,
            ),
            _("Print it to a new PDF, or split it."),
        )
    answer: dict[str, Any] = json.loads(done.stdout)
    if answer.get("problem") == "locked":
        raise StewardError(
            "VALIDATION_ERROR",
            _("{name} is locked with a password.", name=name),
            _("Open it, print it to a new PDF, and add that."),
        )
    if "problem" in answer:
        raise StewardError(
            "VALIDATION_ERROR",
            _("{name} is broken: it is damaged or cut short.", name=name),
            _("Download or export it again."),
        )
    return answer
