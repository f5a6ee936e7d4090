"""Files that are far larger than they look, and imports beside other work."""

import io
import zipfile

import pytest
from openpyxl import Workbook

from steward.cellar.collection import records
from steward.cellar.collection.draft import Draft
from steward.cellar.collection.journal import Change
from steward.cellar.fields import NewWine
from steward.core.errors import StewardError
from steward.core.storage.database import Database
from tests.support.filler import photo

SHEET = "Name,Vintage,Quantity\nBarolo,2016,3\nChablis,2020,6\n"


def workbook_ending_in(rows):
    book, saved, changed = Workbook(), io.BytesIO(), io.BytesIO()
    for line in SHEET.splitlines():
        book.active.append(line.split(","))
    book.save(saved)
    with zipfile.ZipFile(saved) as parts, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in parts.namelist():
            copy.writestr(name, parts.read(name).replace(b"</sheetData>", f"{rows}</sheetData>".encode()))
    return changed.getvalue()


def wine_in_row(number):
    name = f'<c r="A{number}" t="inlineStr"><is><t>Rioja</t></is></c>'
    return f'<row r="{number}">{name}<c r="C{number}"><v>2</v></c></row>'


def zipped(text):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("cellar.csv", text)
    return content.getvalue()


async def test_a_wine_below_many_formatted_rows_is_found(load):
    empty = '<row r="{0}" ht="20"><c r="A{0}" s="0"/><c r="B{0}" s="0"></c></row>'.format
    rows = "".join(map(empty, range(4, 100_000))) + '<row r="100000"/>' + wine_in_row(100_001)
    assert (await load(workbook_ending_in(rows + empty(2_000_000_000))))["wines"] == 3


async def test_cells_far_to_the_right_are_passed_over(load):
    far = '<row r="{0}"><c r="XFD{0}"><v>1</v></c></row>'.format
    last = wine_in_row(50_000).replace("</row>", '<c r="LA50000" s="0"/><c r="AAA50000"><v>7</v></c></row>')
    assert (await load(workbook_ending_in("".join(map(far, range(4, 50_000))) + last)))["bottles"] == 11


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: workbook_ending_in(wine_in_row(2_000_000_000)), "past line 1,048,576"),
        (lambda: zipped("a," * 11_000_000), "unpack to over 20 MB"),
        (lambda: zipped("Name\n" + "," * 2_000_000), "Line 2 has over 1,000,000 characters"),
    ],
)
async def test_a_small_file_that_never_ends_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(StewardError, match=cause):
        await load(content())


@pytest.mark.both_databases
async def test_a_preview_needs_no_lock(load, settings):
    await load("Name\nRioja")
    other = Database(settings)
    with other.as_user("owner", write=True):
        report = await load(SHEET, dry_run=True)
    other.close()
    assert (report["new_wines"], report["bottles_after"]) == (2, 10)


@pytest.mark.both_databases
@pytest.mark.parametrize("writes", [1, 3])
async def test_an_import_is_planned_again_if_the_cellar_changed(cellar, load, settings, monkeypatch, writes):
    other, check, left = Database(settings), Draft.check, iter(range(writes))

    def after_a_purchase(draft):
        if next(left, None) is not None:
            with other.as_user("owner", write=True) as tx:
                records.buy(change := Change(tx), NewWine(name="Barolo", vintage=2016), "CHF")
                change.finish("Added one.")
        check(draft)

    monkeypatch.setattr(Draft, "check", after_a_purchase)
    report = await load(SHEET, mode="add")
    other.close()
    stock = {wine["name"]: wine["quantity"] for wine in (await cellar.call("list_wines"))["wines"]}
    assert stock == {"Barolo": 3 + writes, "Chablis": 6}
    assert (report["new_wines"], report["bottles_after"]) == (1, 9 + writes)


@pytest.mark.both_databases
async def test_a_large_import_is_undone_and_redone_in_bulk(cellar, load):
    async def exported():
        return (await cellar.invoke("export_wines"))["content"]

    await cellar.call("add_wine", name="Lot 0", winery="Estate 0", vintage=2019)
    before = await exported()
    rows = "".join(f"Estate {row % 9},Lot {row},2019,3,12.50,Bin {row}\n" for row in range(200))
    imported = (await load(f"Winery,Name,Vintage,Quantity,Price,Bin\n{rows}"))["change_id"]
    after = await exported()

    kept = await cellar.invoke("keep_wine_photo", id="Estate 7 Lot 7", photo=photo())
    assert kept["change_id"] in await cellar.refused("undo_change", change_id=imported)
    await cellar.call("undo_change")
    undone = await cellar.call("undo_change", request_id="once")
    assert undone == await cellar.call("undo_change", request_id="once")
    assert (await exported(), (await cellar.call("list_wineries"))["total"]) == (before, 1)

    await cellar.call("undo_change", change_id=undone["change_id"])
    assert await exported() == after
    assert (await cellar.call("list_wines", search="lot 199"))["total"] == 1
    assert (await cellar.call("undo_change"))["undone"] == imported


@pytest.mark.both_databases
async def test_imported_rows_are_stored_as_typed_ones_are(cellar, load):
    await load("Name,Vintage,Quantity,Price,Grapes,Bin\nBarolo,2016,3,85.55,Nebbiolo,A\nRioja,,1,,,")
    await cellar.call("add_wine", name="Chablis", vintage=2020, price=30)
    wines = (await cellar.call("list_wines"))["wines"]
    assert [(each["name"], each["price"], each["grapes"]) for each in wines] == [
        ("Chablis", 30, []),
        ("Rioja", None, []),
        ("Barolo", 85.55, ["Nebbiolo"]),
    ]


@pytest.mark.parametrize("edit", [{"price": 20}, {"notes": "A column that the file had not."}])
async def test_an_import_stays_once_one_of_its_rows_is_edited(cellar, load, edit):
    imported = await load(SHEET)
    edited = await cellar.call("update_wine", id="Chablis", **edit)
    assert edited["change_id"] in await cellar.refused("undo_change", change_id=imported["change_id"])
    await cellar.call("undo_change")
    await cellar.call("undo_change", change_id=imported["change_id"])
    assert (await cellar.call("list_wines"))["total"] == 0
