"""Adding materials."""

from collections import Counter
from typing import Annotated

import anyio
from anyio import to_thread
from pydantic import Field

from steward.core.calls import jobs, paging
from steward.core.calls.call import Call
from steward.core.calls.files import Upload
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.extras import EXTRAS, require_extra
from steward.core.i18n.messages import _
from steward.study.ingest import intake
from steward.study.ingest.intake import Outcome
from steward.study.library.catalogue import blaming, category_path, clean, file_name
from steward.study.operations.arguments import Encoding
from steward.study.search import embedding
from steward.study.settings import StudySettings


class Added(Result):
    counts: dict[str, int]
    files: list[Outcome]


class Embedded(Result):
    embedded: int
    passages: int


async def add_material(
    call: Call,
    files: Annotated[list[Upload] | None, Field(max_length=2000, description="Files to add.")] = None,
    title: Annotated[str | None, Field(max_length=200, description="A name for the text.")] = None,
    text: Annotated[str | None, Field(description="Notes, as text or Markdown.")] = None,
    category: Annotated[str | None, Field(max_length=200, description="The course or subject.")] = None,
    encoding: Encoding = None,
    replace: Annotated[bool, Field(description="False refuses a name that is in use.")] = True,
) -> Added:
    """Add PDF, .pptx, .docx, text or photo files, or notes. Subfolders are categories.

    A new version (same category and name) replaces the old.
    """
    uploads = _uploads(files, title, text, encoding)
    deadline = anyio.current_time() + call.origin.seconds
    outcomes = []
    for done, upload in enumerate(uploads):
        name, filed_under = file_name(upload.name), category_path(f"{category or ''}/{upload.folder}")
        call.progress(done, len(uploads), _("Reading {name}", name=name))
        try:
            with blaming("files" if files else "text"):
                if upload.problem:
                    raise StewardError("VALIDATION_ERROR", upload.problem)
                file = await to_thread.run_sync(
                    intake.check, call, name, filed_under, upload.content, encoding, not files, replace
                )
                outcomes.append(await intake.add_file(call, file, deadline))
        except StewardError as error:
            if len(uploads) == 1:
                raise
            outcomes.append(Outcome(file=name, category=filed_under, status="refused", note=error.message))
    counts = Counter[str](outcome.status for outcome in outcomes)
    if len(paging.fitting(outcomes)) < len(outcomes):
        # An assistant gets only the start of a long report, so what needs attention goes there.
        outcomes.sort(key=lambda outcome: outcome.note is None)
    return Added(counts=counts, files=outcomes)


async def embed_materials(call: Call) -> Embedded:
    """Embed the passages that are not embedded yet, and wait for that."""
    for module in EXTRAS["semantic"].modules:
        require_extra("semantic", module, _("Search by meaning"))
    settings = call.settings.of(StudySettings)
    if not settings.embeddings:
        raise StewardError(
            "CONFLICT",
            _("Search by meaning is turned off."),
            "Set STEWARD_EMBEDDINGS=true.",
            page=_("Ask the server's operator."),
        )
    job = await jobs.follow(call, await call.write(embedding.start))
    if job.error:
        raise job.error
    embedded, passages = await call.read(embedding.progress, settings.embedding_model)
    return Embedded(embedded=embedded, passages=passages)


def _uploads(
    files: list[Upload] | None, title: str | None, text: str | None, encoding: str | None
) -> list[Upload]:
    if files and text is None:
        if title:
            raise StewardError(
                "VALIDATION_ERROR",
                _("A file keeps its own name."),
                "Send title only with text.",
                page="",
                field="title",
            )
        return files
    if files or text is None or not (title := clean(title or "").replace("/", "-").replace("\\", "-")):
        raise StewardError(
            "VALIDATION_ERROR",
            _("It is unclear what to add."),
            "Send either a file, or both title and text.",
            page=_("Choose a file, or fill in both the title and the text."),
            field=None if files or text is None else "title",
        )
    if encoding:
        raise StewardError(
            "VALIDATION_ERROR", _("Only a file has an encoding."), _("Leave it out."), field="encoding"
        )
    name = title if title.lower().endswith((".md", ".markdown", ".txt")) else f"{title}.md"
    return [Upload(name=name, content=text.encode())]


OPERATIONS = [
    Operation(add_material, "changes", "Add material", idempotent=True),
    Operation(embed_materials, "adds", idempotent=True),
]
