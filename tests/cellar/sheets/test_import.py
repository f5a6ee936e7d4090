import base64
import csv
import io
import json
import zipfile

import openpyxl
import pytest

from steward.core.errors import StewardError
from tests.support.assistant import in_process
from tests.support.needs import shared_data

both = pytest.mark.both_databases


async def stock(cellar):
    wines = (await cellar.call("list_wines", include_finished=True, limit=100))["wines"]
    return {wine["label"]: wine["quantity"] for wine in wines}


@pytest.mark.slow
async def test_each_real_export_gives_its_totals_once_and_undoes(cellar, load):
    folder = shared_data("cellar/exports")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        content = (folder / name).read_bytes()
        if "refuse" in expected:
            with pytest.raises(StewardError, match=expected["refuse"]):
                await load(content)
            continue
        report, stats = await load(content), await cellar.call("cellar_stats")
        page = await cellar.invoke("list_wines", include_finished=True, limit=100)
        wines = page["wines"]
        while page["next_cursor"]:
            page = await cellar.invoke(
                "list_wines", include_finished=True, limit=100, cursor=page["next_cursor"]
            )
            wines += page["wines"]
        found = {
            "rows": report["rows"],
            "bottles_in_stock": stats["bottles"],
            "distinct_wines_in_stock": stats["wines"],
            "distinct_wines": len(wines),
            "currency": next(iter(stats["value"]), None),
            "cost_of_stock": sum(stats["value"].values()),
            "bottles_pending": report["bottles_pending"],
            "bottles_consumed": sum(month["bottles_out"] for month in stats["months"]),
            "nv_rows": sum(wine["non_vintage"] for wine in wines),
            "stock_rows_without_price": sum(wine["price"] is None for wine in wines if wine["quantity"]),
            "rows_without_window_start": sum(not wine["drink_window_start"] for wine in wines),
            "rows_without_window_end": sum(not wine["drink_window_end"] for wine in wines),
            "spirit_rows_included_above": sum(wine["wine_type"] == "spirit" for wine in wines),
            "rows_with_damaged_wine_name": sum("\ufffd" in wine["name"] for wine in wines),
            "rows_without_real_vintage": sum(not wine["vintage"] for wine in wines),
            "rows_without_winery": sum(not wine["winery"] for wine in wines),
            "rows_with_own_rating": sum(bool(wine["rating"]) for wine in wines),
            "half_star_ratings": sum((wine["rating"] or 0) % 1 == 0.5 for wine in wines),
        }
        assert {total: found[total] for total in expected} == expected, name
        assert report["problems"] == []
        assert (await load(content))["change_id"] is None, name
        if report["change_id"]:
            await cellar.call("undo_change", change_id=report["change_id"])
        assert (await stock(cellar), (await cellar.call("list_wineries"))["total"]) == ({}, 0)


HEADER = ["Wein", "Weingut", "Jahrgang", "Anzahl", "Preis (CHF)", "Grösse", "Kaufdatum"]
ROWS = [
    ["Dézaley, Médinette", "Bovard", "2022", "6", "32.50", "70cl", "2024-03-05"],
    ["Spätburgunder", "Müller & Söhne", "NV", "1", "1250.50", "1.5l", "2024-12-24"],
]


def saved(
    separator=",",
    encoding="utf-8",
    end="\n",
    above=(),
    below=(),
    header=HEADER,
    swap=(),
    quoting=csv.QUOTE_MINIMAL,
):
    text = io.StringIO()
    rows = [[dict(swap).get(cell, cell) for cell in row] for row in ROWS]
    csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting).writerows(
        [*above, header, *rows, *below]
    )
    return text.getvalue().encode(encoding)


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Only a cover"])
    sheet = book.create_sheet("Keller")
    for row in [["Mein Keller"], [], [None, *HEADER]]:
        sheet.append(row)
    for name, winery, vintage, quantity, price, *rest in ROWS:
        sheet.append(
            [
                None,
                name,
                winery,
                int(vintage) if vintage.isdigit() else vintage,
                int(quantity),
                float(price),
                *rest,
            ]
        )
    book.save(file)
    return file.getvalue()


async def test_the_same_sheet_reads_the_same_however_it_is_saved(cellar, load):
    ways = [
        saved(),
        saved(encoding="utf-8-sig", end="\r\n", quoting=csv.QUOTE_ALL),
        saved(";", "cp1252", swap={"1250.50": "1’250.50", "32.50": "Fr. 32.50", "2022": "2'022"}),
        saved(";", "mac_roman", "\r", swap={"1250.50": "1.250,50", "32.50": "32,5", "1.5l": "1,5"}),
        saved(";", "cp1250", swap={"1250.50": "1\xa0250,50 CHF", "2024-03-05": "5.3.24", "6": "6,0"}),
        saved(
            "\t", "utf-16", swap={"1250.50": "1,250.50", "2024-03-05": "3/5/2024", "2024-12-24": "12/24/2024"}
        ),
        saved("|", above=[["Wine list"], []], below=[[], ["", ""], ["Total", "", "", "7"]]),
        saved(
            header=[f" {title.upper()} " for title in HEADER], swap={"2022": "2022.0", "2024-03-05": "45356"}
        ),
        b"sep=;\n" + saved(";"),
        workbook(),
    ]
    for content in ways:
        report = await load(content)
        assert (report["problems"], report["warnings"], report["value"]) == ([], [], {"CHF": 1445.5}), content
        assert await stock(cellar) == {
            "2022 Bovard Dézaley, Médinette (70cl)": 6,
            "NV Müller & Söhne Spätburgunder (150cl)": 1,
        }, content
        assert (await cellar.call("get_wine", id="Bovard"))["stock_movements"][0][
            "movement_date"
        ] == "2024-03-05"
        await cellar.call("undo_change")


async def test_what_is_ambiguous_stops_the_import_until_it_is_settled(load):
    with pytest.raises(StewardError, match=r"Line 2: 1\.250 could be 1250 or 1\.25\. .* --decimal"):
        await load("Wine;Price\nA;1.250")
    assert (await load("Wine;Price\nA;1.250", decimal=",", dry_run=True))["value"] == {"CHF": 1250}
    assert (await load("Wine;Price\nA;1.250\nB;9,90", dry_run=True))["value"] == {"CHF": 1259.9}
    with pytest.raises(StewardError, match="could be 3500"):
        await load("I Wine;Wine;Price\n1;A;3.500")
    assert (await load("Wine,Price,Currency\nA,$５,AUD", dry_run=True))["value"] == {"AUD": 5}
    with pytest.raises(StewardError, match=r"01/02/2024 could be .* --dates"):
        await load("Wine,Bought\nA,01/02/2024")


async def test_files_that_are_no_wine_list_are_refused_with_the_cause(load):
    for content, cause in [
        (b"", "no header"),
        (b"a,b\n1,2", "no header"),
        (b'Wine,Qty\nA,1\n"B,2\nC,3', "line 3 is never closed"),
        (b"\xd0\xcf\x11\xe0rest", "old or password-protected"),
        (workbook()[:500], "damaged"),
        (b"%PDF-1.7", "not a table"),
        (b"Wine\n" + b"A\n" * 20_001, "over 20,000 rows"),
    ]:
        with pytest.raises(StewardError, match=cause):
            await load(content)


async def test_each_row_that_cannot_be_taken_is_named(cellar, load):
    rows = [
        "Good,2019,2,10,purple",
        "Old,1850,1,10,",
        "Half,2019,1.5,10,",
        ",2019,1,10,",
        "Comma, here,2019,1,10,red",
        "Dear,2019,1,lots,",
        "Reds",
        "Many,2019,1e99,10,",
    ]
    report = await load("\n".join(["Wine,Vintage,Qty,Price,Type", *rows]))
    causes = [
        "1900 to",
        "whole number",
        "no wine name",
        "more cells",
        "no quantity",
        "over 100,000",
    ]
    assert [problem["line"] for problem in report["problems"]] == [3, 4, 5, 6, 8, 9]
    assert all(cause in problem["reason"] for cause, problem in zip(causes, report["problems"], strict=True))
    assert "'purple' is no known type" in report["warnings"][0]
    assert "'lots' is not a price" in report["warnings"][1]
    assert "Prices that name no currency are in CHF." in report["assumptions"]
    assert await stock(cellar) == {"2019 Good": 2, "2019 Dear": 1}


@both
async def test_a_later_export_reconciles_stock_and_shows_the_differences(cellar, load):
    await cellar.call("add_wine", name="Typed", quantity=9)
    await load("Wine,Qty,Bin\nSame,6,A\nFewer,6,B\nMore,1,C\nGone,2,D")
    await cellar.call("add_stock_movement", id="Same", movement_type="out")
    before = await stock(cellar)
    report = await load(later := "Wine,Qty,Bin\nSame,6,A\nFewer,4,E\nMore,3,C\nNew,1,")
    assert [
        (each["wine"], each["before"], each["in_file"], each["after"]) for each in report["differences"]
    ] == [("Same", 5, 6, 5), ("Fewer", 6, 4, 4), ("More", 1, 3, 3), ("Gone", 2, None, 0)]
    assert await stock(cellar) == {"Typed": 9, "Same": 5, "Fewer": 4, "More": 3, "Gone": 0, "New": 1}
    assert [
        (each["bin"], each["quantity"])
        for each in (await cellar.call("get_wine", id="Fewer"))["wine_locations"]
    ] == [("E", 4)]
    assert (await load(later))["change_id"] is None
    await cellar.call("undo_change")
    assert await stock(cellar) == before


async def test_another_sheet_a_broken_row_or_a_purchase_removes_nothing(cellar, load):
    await load("Wine,Qty\nA,1\nB,1\nC,1")
    await load("Wine,Qty\nA,1\nZ,1")
    await load("Wine,Qty\nA,1\nB,1\nC,one")
    await load("Wine,Qty\nA,1\nB,1", mode="keep_missing")
    for _ in range(2):
        await load("Wine,Qty\nA,6", mode="add")
    assert await stock(cellar) == {"A": 7, "B": 1, "C": 1, "Z": 1}


async def test_a_wine_renamed_or_merged_here_is_still_known_by_its_row(cellar, load):
    await load("Wine,Qty\nBarollo,2\nBarolo,3\nChabli,1")
    await cellar.call("merge_wines", id="Barollo", into="Barolo")
    await cellar.call("update_wine", id="Chabli", name="Chablis")
    await load("Wine,Qty\nBarollo,2\nBarolo,2\nChabli,1")
    assert await stock(cellar) == {"Barolo": 4, "Chablis": 1}


async def test_a_name_with_lost_letters_finds_its_wine(cellar, load):
    await cellar.call("add_wine", name="Château Léoville", vintage=2010)
    report = await load("iConsumed,iWine,Consumed,Vintage,Wine\n1,1,3/8/2024,2010,Ch\ufffdteau L\ufffdoville")
    assert "1 name lost accented letters" in report["warnings"][0]
    wine = await cellar.call("get_wine", id="leoville")
    assert (wine["quantity"], wine["stock_movements"][1]["movement_date"], report["new_wines"]) == (
        1,
        "2024-03-08",
        0,
    )


async def test_vivinos_archive_gives_its_stock(cellar, load):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(
            "vivino_data/full_wine_list.csv",
            "Winery,Wine name,Regional wine style,Your rating\nA,Scanned,,4.5",
        )
        archive.writestr(
            "vivino_data/cellar.csv", "Winery,Wine name,Vintage,User cellar count\nA,Brut,8888,2"
        )
    assert "Import full_wine_list.csv with --sheet" in (await load(file.getvalue()))["assumptions"][0]
    await load(file.getvalue(), sheet="full_wine_list.csv")
    assert await stock(cellar) == {"NV A Brut": 2, "A Scanned": 0}


@both
async def test_an_export_is_safe_to_open_and_imports_back_the_same(cellar, load, settings, stranger):
    awkward = {
        "name": '=HYPERLINK("x");@1',
        "winery": "'t Hof",
        "notes": "-two\nlines",
        "region": "Unknown",
        "bottle_size": "0,72 L",
    }
    await cellar.call("add_wine", **awkward, non_vintage=True, price=1.125, quantity=2, grapes=["+A", "B, C"])
    await cellar.call("add_wine", name="Barolo", vintage=2016, quantity=3, price=0)
    await cellar.call("add_wine", name="Barolo", vintage=2016, quantity=2, price=60, currency="EUR")
    await cellar.call("add_wine", name="Finished", price=12)
    await cellar.call("add_stock_movement", id="Finished", movement_type="out")
    await cellar.call("update_wine_location", id="Barolo", cellar="Home", shelf=2, quantity=4)
    await cellar.call("add_tasting_note", id="Barolo", rating=4.3, notes="Tar", tasted_at="2024-05-01")
    await cellar.call("enrich_wine", id="Barolo")
    await cellar.call(
        "enrich_wine", id="Barolo", proposal={"estimated_value": 99, "estimated_value_currency": "USD"}
    )
    content = base64.b64decode((await cellar.invoke("export_wines"))["content"])
    cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert (await load(content))["differences"] == []

    async def seen_by(assistant):
        wines = [await assistant.call("get_wine", id=name) for name in ("Hof", "Barolo", "Finished")]
        own = {"id", "user_id", "winery_id", "cellar_id", "created_at", "updated_at", "stock_movements"}
        plain = json.loads(
            json.dumps(wines), object_hook=lambda each: {key: each[key] for key in each.keys() - own}
        )
        return plain, (await assistant.call("cellar_stats"))["value"]

    async with in_process("cellar", settings, caller=stranger) as other:
        await other.invoke("import_wines", file={"name": "cellar.csv", "content": content})
        assert await seen_by(other) == await seen_by(cellar)


async def test_a_wrapped_or_pasted_name_is_kept_on_one_line(load, names):
    await load('Name,Quantity\n"Hölle\N{NO-BREAK SPACE}Riesling\nErste\tLage",2\n')
    assert await names() == ["Hölle Riesling Erste Lage"]


async def test_cellartrackers_sentinels_are_no_years(cellar, load, names):
    await load(
        "iWine,Vintage,Wine,Quantity,BeginConsume,EndConsume\n1,1001,Bollinger Special Cuvée,2,9999,9999"
    )
    wine, stats = await cellar.call("get_wine", id="Bollinger"), await cellar.call("cellar_stats")
    assert (wine["quantity"], wine["non_vintage"], wine["ready"], stats["oldest_vintage"]) == (
        2,
        True,
        "unknown",
        None,
    )
    assert [wine[field] for field in ("vintage", "drink_window_start", "drink_window_end")] == [None] * 3
    assert "1001" not in json.dumps(stats)
    assert await names(ready="too_young") == []


async def test_the_preview_counts_rows_and_bottles_before_anything_is_written(load, names):
    report = await load(shared_data("cellar/exports/ct_web_my_cellar_cp1252.csv").read_bytes(), dry_run=True)
    assert (report["rows"], report["bottles"], report["change_id"]) == (89, 94, None)
    assert await names(include_finished=True) == []


async def test_european_numbers_are_read_and_an_odd_price_is_pointed_out(cellar, load):
    await load("Wein;Preis;Grösse\nA;260,00;0,75\nB;1.234,56;0,75\nC;CHF 1'250.50;0,75")
    wines = (await cellar.call("list_wines", sort="name"))["wines"]
    assert [(wine["price"], wine["bottle_size_ml"]) for wine in wines] == [
        (260, 750),
        (1234.56, 750),
        (1250.5, 750),
    ]
    assert (await cellar.call("add_wine", name="D", price="26.000,00"))["warnings"] == []
    odd = await cellar.call("add_wine", name="E", price=123_456)
    assert (odd["price"], odd["warnings"]) == (
        123_456,
        ["CHF 123,456.00 is 50 times the median price or more. Check it."],
    )
