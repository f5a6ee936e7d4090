"""Running the PDF parser, under its caps."""

import base64
import json
import math
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from typing import Any

from anyio import to_thread

from steward.core.errors import StewardError
from steward.core.settings import Settings
from steward.study.documents.formats import refusal
from steward.study.settings import StudySettings

_PROBLEMS = {
    "locked": "is locked with a password. Open it, print it to a new PDF, and add that.",
    "broken": "is a broken PDF: it is damaged or cut short. Download or export it again.",
}


@dataclass
class RawPage:
    text: str
    heights: list[float]
    """Of each line's letters. Not measured where an outline names the headings."""
    label: str
    is_scan: bool


@dataclass
class RawPdf:
    pages: list[RawPage]
    outline: list[tuple[int, int, str]]
    """Each entry's page index, level and title."""


async def parse(settings: Settings, name: str, content: bytes) -> RawPdf:
    parsed = await _run(settings, name, content, [])
    return RawPdf([RawPage(**page) for page in parsed["pages"]], parsed["outline"])


async def draw(settings: Settings, name: str, content: bytes, indexes: list[int]) -> list[bytes]:
    return [base64.b64decode(image) for image in (await _run(settings, name, content, indexes))["images"]]


async def _run(settings: Settings, name: str, content: bytes, indexes: list[int]) -> dict[str, Any]:
    settings = settings.of(StudySettings)
    # -P keeps the working folder, which may be anybody's, off the import path.
    command = [sys.executable, "-P", "-m", f"{__package__}.pdf_child"]
    command += map(str, (settings.pdf_memory_mb, math.ceil(settings.pdf_seconds), *indexes))
    # In a thread, because a start that asyncio cancels halfway leaves the child unreaped.
    run = partial(subprocess.run, command, input=content, capture_output=True, timeout=settings.pdf_seconds)
    try:
        done = await to_thread.run_sync(run, abandon_on_cancel=True)
    except subprocess.TimeoutExpired:
        raise StewardError(
            "TIMEOUT", f"{name} took over {settings.pdf_seconds:g} s to parse. Split it, or print it anew."
        ) from None
    if done.returncode:
        raise refusal(
            name,
            f"stopped the parser: it is broken, or needs over {settings.pdf_memory_mb:,} MB of memory. "
            "Print it to a new PDF, or split it.",
        )
    answer: dict[str, Any] = json.loads(done.stdout)
    if "problem" in answer:
        raise refusal(name, _PROBLEMS[answer["problem"]])
    return answer
