"""A tiny app, for testing the foundation apart from the real ones."""

from typing import Annotated, Any

import anyio
from pydantic import Field
from sqlalchemy import select

from steward.core.calls import jobs
from steward.core.calls.app import App, Prompt, Resource
from steward.core.calls.call import Call
from steward.core.calls.files import Download, Upload
from steward.core.calls.models import Completions, Input, Result
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError
from steward.core.storage import preferences
from steward.core.storage.limits import RateLimit
from steward.core.storage.tables import preferences as rows

Name = Annotated[str, Field(description="The note's name.")]


class Tag(Input):
    label: str = Field(description="A word.")


class Note(Input):
    name: Name
    text: str = Field("", description="What it says.")
    tags: list[Tag] = Field([], description="Its tags.")


class Answer(Result):
    value: Any = None
    text: str = ""


def append(call: Call, note: Annotated[Note, SPREAD], limited: bool = False) -> Answer:
    """Add text to a note."""
    if limited:
        RateLimit("notes", 2, "notes").spend(call.tx)
    text = (preferences.get(call.tx, note.name) or "") + note.text
    preferences.put(call.tx, note.name, text)
    call.tx.signal("notes")
    if note.text == "crash":
        raise ValueError(f"The secret {note.name}")
    return Answer(text=text, value=[tag.label for tag in note.tags])


def read(call: Call, name: Name, times: int = 1) -> Answer:
    """Read a note."""
    if (text := preferences.get(call.tx, name)) is None:
        raise StewardError("NOT_FOUND", "No such note.")
    return Answer(text=text * times)


def names(call: Call, prefix: str) -> Completions:
    return Completions(values=call.tx.scalars(select(rows.c.name).where(rows.c.name.startswith(prefix))))


async def wait(call: Call, name: Name) -> Answer:
    """Wait until a note exists."""

    def look(tx):
        text = preferences.get(tx, name)
        call.progress(1, message="waiting")
        return text

    return Answer(value=await call.until("notes", look, bool, call.origin.seconds))


def measure(call: Call, files: list[Upload]) -> Answer:
    """Measure files."""
    return Answer(value=[[file.folder, file.name, len(file.content), file.problem] for file in files])


async def spell(call: Call, word: str) -> Download:
    for letter in word:
        call.stream(letter)
    return Download(name=f"{word}.html", media_type="text/html", content=word.encode())


async def start(call: Call, steps: list[str], key: str | None = None, follow: bool = True) -> Answer:
    """Run a job."""
    job_id = await call.write(jobs.start, "notes.work", {"steps": steps}, key=key)
    return await result(call, job_id) if follow else Answer(text=job_id)


async def result(call: Call, job_id: str) -> Answer:
    job = await jobs.follow(call, job_id)
    return Answer(text=job.state, value=str(job.error) if job.error else job.result)


async def work(call, job):
    runs = await call.write(lambda tx: append(call.within(tx), Note(name="runs", text="x")))
    for step in job.payload["steps"]:
        if step == "fail":
            raise StewardError("CONFLICT", "It went wrong.")
        if step == "again" and runs.text == "x":
            return jobs.Again(0)
        if step == "hang" and runs.text == "x":
            await anyio.sleep_forever()
        if step == "wait":
            await wait(call, "go")
    return {"runs": len(runs.text), "owner": call.caller.id}


NOTES = App(
    "notes",
    "Notes",
    "Keeps notes.",
    [
        Operation(append, "adds", "Append", replayable=True),
        Operation(read, "reads", "Read"),
        Operation(wait, "reads", "Wait"),
        Operation(measure, "reads", "Measure"),
        Operation(start, "adds", "Start"),
        Operation(result, "reads"),
        Operation(spell, "reads"),
        Operation(names, "reads"),
        Operation(names, "reads", alias="admin_names", admin_only=True),
    ],
    [Resource("notes://note/{name}{?times}", "note", "A note.", "read", completions={"name": "names"})],
    [Prompt("recite", "Recite", "read", {"name": "names"})],
    {"notes.work": work},
)
