"""An import from start to end: reading the file, planning on a draft, saving and reporting."""

from dataclasses import dataclass
from functools import partial
from shlex import quote

from steward.cellar.amounts import by_currency
from steward.cellar.collection import stock
from steward.cellar.collection.draft import Bulk, Draft, commit, planned
from steward.cellar.names import field_title
from steward.cellar.sheets import grid, reader, reconciliation, table
from steward.cellar.sheets.report import Options, Reading, Report
from steward.cellar.tables import wines
from steward.core.calls.call import Call
from steward.core.calls.files import Upload
from steward.core.errors import StewardError
from steward.core.heavy import giving_way
from steward.core.i18n.messages import by_audience
from steward.core.storage import preferences
from steward.core.storage.database import Transaction

CHOICES = "cellar.columns"
HEADERS_REMEMBERED = 50

_ADDED_BEFORE = by_audience(
    "This purchase was added before. To add it once more, set again.",
    terminal="This purchase was added before. To add it once more, give --again.",
    page="This purchase was added before. To add it once more, tick “Add it again” and preview it.",
)


@dataclass
class _Plan:
    report: Report
    bulk: Bulk | None
    """None if there is nothing to write."""


async def run(call: Call, file: Upload, options: Options) -> Report:
    currency = options.currency or call.settings.currency
    sheet = await _read(call, file, options, currency)

    def plan(draft: Draft) -> _Plan:
        attempt = sheet.copy()
        reconciled = reconciliation.Import(draft, attempt, options.mode, currency, again=options.again)
        reconciled.run(call.progress)
        draft.check()
        report = _report(draft, attempt, reconciled, options.dry_run)
        return _Plan(report, draft.in_bulk() if report.changes_anything and not options.dry_run else None)

    @giving_way()
    def save(tx: Transaction, ready: _Plan) -> Report:
        if options.columns:
            _remember(tx, sheet)
        change_id = ready.bulk.save(tx, f"Imported {file.name}.") if ready.bulk else None
        return ready.report.model_copy(update={"change_id": change_id})

    if options.dry_run:
        return (await planned(call, plan))[0].report
    _refuse_if_undecided(sheet)
    return await commit(call, plan, save)


async def _read(call: Call, file: Upload, reading: Reading, currency: str) -> reader.Sheet:
    grid.check_size(file.content)
    remembered = await call.read(preferences.get, CHOICES) or {}
    find = partial(table.find, file.content, reading.sheet, reading.encoding, reading.columns, remembered)
    found = await call.parse(find, file.name, grid.caps_for(file.content))
    return await call.compute(reader.read, found, reading, currency)


def _refuse_if_undecided(sheet: reader.Sheet) -> None:
    if sheet.questions:
        first = sheet.questions[0]
        asked = "; ".join(
            f"{each.title!r} may hold the {field_title(each.may_hold)}" for each in sheet.questions[:5]
        )
        raise StewardError(
            "VALIDATION_ERROR",
            f"A column's title is not known: {asked}. Nothing was imported.",
            "Give it a field, or ignore, in columns.",
            terminal=f"Say what it is: --column {quote(f'{first.title}={first.may_hold}')}, or else =ignore.",
            page="Say what it is, under “Columns”.",
            field="columns",
        )


def _remember(tx: Transaction, sheet: reader.Sheet) -> None:
    known = preferences.get(tx, CHOICES) or {}
    known.pop(key := table.fingerprint(sheet.header), None)
    preferences.put(tx, CHOICES, dict([*known.items(), (key, dict(sheet.choices))][-HEADERS_REMEMBERED:]))


def _report(draft: Draft, sheet: reader.Sheet, reconciled: reconciliation.Import, dry_run: bool) -> Report:
    held = [entry for entry in sheet.entries if entry.lot.quantity]
    after = [
        (purchase["currency"], purchase["price"], left)
        for wine in draft.rows(wines)
        for purchase, left in stock.left_of_purchases(draft, wine["id"])
        if left
    ]
    return Report(
        change_id=None,
        dry_run=dry_run,
        changes_anything=draft.changes_anything,
        format=sheet.format.name,
        rows=len(sheet.entries) + len(sheet.problems),
        bottles=sum(entry.lot.quantity for entry in held),
        wines=len({entry.identity for entry in held}),
        value=by_currency((entry.lot.currency, entry.lot.price, entry.lot.quantity) for entry in held),
        bottles_without_price=sum(entry.lot.quantity for entry in held if entry.lot.price is None),
        bottles_pending=sum(entry.bottles.pending for entry in sheet.entries),
        bottles_consumed=sum(entry.bottles.consumed for entry in sheet.entries),
        new_wines=reconciled.new_wines,
        bottles_added=reconciled.bottles_added,
        bottles_removed=reconciled.bottles_removed,
        differences=reconciled.differences,
        problems=sheet.problems,
        warnings=[*sheet.warnings, _ADDED_BEFORE] if reconciled.is_repeated else sheet.warnings,
        assumptions=sheet.assumptions,
        assumed_encoding=sheet.assumed_encoding,
        columns=sheet.columns,
        questions=sheet.questions,
        bottles_after=sum(left for *_, left in after),
        value_after=by_currency(after),
    )
