"""Import, with its preview, and export."""

import base64
import json

from starlette.datastructures import UploadFile
from starlette.responses import Response

from steward.cellar.names import NOT_EXPORTED, field_title
from steward.cellar.pages.history import done
from steward.cellar.sheets import table
from steward.core.calls.paging import encode_cursor, offset_of
from steward.core.calls.service import Json
from steward.core.errors import StewardError
from steward.core.text import counted
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View

OPTIONS = ("mode", "currency", "sheet", "decimal", "dates", "encoding", "again")
FINDINGS = ("warnings", "problems", "differences")
FINDINGS_ON_A_PAGE = 100

_FIELD_TITLES = {
    "quantity": "Bottles",
    "price": "Price each",
    "bottle_size_ml": "Size in ml",
    "window": "Drinking window",
    "store": "Merchant",
    "bought": "Day bought",
    "tasted": "Day tasted",
}


async def chooser(page: Page) -> Response:
    # A file that was refused for want of an option need not be chosen again.
    is_worth_keeping = page.error and page.error.code != "TOO_LARGE"
    return page.render(
        "cellar/import.html", file=await _file(page) if is_worth_keeping else None, not_exported=NOT_EXPORTED
    )


async def preview(page: Page, *, is_changed: bool = False) -> Response:
    file, report = await _import(page, dry_run=True)
    start = offset_of(page.text("cursor"))
    end = start + FINDINGS_ON_A_PAGE
    return page.render(
        "cellar/import_preview.html",
        file=file,
        report=report,
        options=page.fields(*OPTIONS),
        shown={name: report[name][start:end] for name in FINDINGS},
        start=start,
        previewed=_options(page),
        is_changed=is_changed,
        chosen=_choices(page),
        fields=[
            (field, _FIELD_TITLES.get(field) or field_title(field).capitalize()) for field in table.fields()
        ],
        next_cursor=encode_cursor(end) if any(report[name][end:] for name in FINDINGS) else None,
    )


async def confirm(page: Page) -> Response:
    if page.text("previewed") not in (None, _options(page)):
        return await preview(page, is_changed=True)
    _, report = await _import(page, dry_run=False)
    said = (
        f"Imported {counted(report['new_wines'], 'new wine')}: "
        f"{counted(report['bottles_added'], 'bottle')} in, {report['bottles_removed']} out."
    )
    caveats = [
        f"{heading}: {counted(len(report[name]), noun)}."
        for name, heading, noun in (
            ("problems", "Not taken", "row"),
            ("warnings", "To check, as the preview showed", "warning"),
        )
        if report[name]
    ]
    return done(page, {"change_id": report["change_id"]}, said, "/cellar", caveats=caveats)


async def export(page: Page) -> Response:
    return page.download(await page.call("export_wines"))


async def _import(page: Page, *, dry_run: bool) -> tuple[Json, Json]:
    if not (file := await _file(page)):
        raise StewardError("VALIDATION_ERROR", "No file was chosen.", "Choose one to import.", field="file")
    # A preview must not use up the form's request id, which the import itself needs.
    once = {"request_id": None} if dry_run else {}
    return file, await page.call(
        "import_wines", file=file, dry_run=dry_run, columns=_choices(page), **once, **page.fields(*OPTIONS)
    )


def _options(page: Page) -> str:
    return json.dumps([page.fields(*OPTIONS), _choices(page)], sort_keys=True)


def _choices(page: Page) -> dict[str, str]:
    """The columns whose menu the person has set, now or in an earlier preview."""
    positions = [name.removeprefix("title_") for name in page.form if name.startswith("title_")]
    return {
        page.text(f"title_{at}") or "": field
        for at in positions
        if (field := page.text(f"column_{at}")) and field != page.text(f"read_{at}")
    }


async def _file(page: Page) -> Json | None:
    """The file just chosen, or else the one that the form carries: nothing is stored before the import."""
    if isinstance(chosen := page.form.get("file"), UploadFile) and chosen.filename:
        await chosen.seek(0)
        return {"name": chosen.filename, "content": base64.b64encode(await chosen.read()).decode()}
    name = page.text("file_name")
    return {"name": name, "content": page.text("file_content") or ""} if name else None


ROUTES: list[View | Form] = [
    View("/cellar/import", chooser),
    Form("/cellar/import", preview, chooser),
    Form("/cellar/import/confirm", confirm, chooser),
    View("/cellar/export", export),
]
