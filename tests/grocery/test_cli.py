import json

import pytest

from steward.apps import build
from tests.grocery.records import as_lines, hit, small_store
from tests.support.installation import Installation
from tests.support.web import web_server


@pytest.fixture
def hits(tmp_path):
    path = tmp_path / "my hits.jsonl"
    path.write_bytes(as_lines(small_store("74") + small_store("108", markup=0.5)))
    return path


def output(steward, *arguments, input=None):
    result = steward.quickly("grocery", *arguments, input=input)
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


def test_a_shop_without_a_network(steward, hits, later):
    assert output(steward, "load", 74, hits).startswith("Store 74: 14 products")
    output(steward, "load", 108, hits)
    output(steward, "use", 74)
    assert "Produce 0.21 1 row" in output(
        steward, "query", "SELECT aisle, price_in_store FROM products LIMIT 5, 1"
    )
    assert "0 rows" in output(steward, "query", "-", input="SELECT 1 WHERE 0")
    assert "CREATE TABLE products" in output(steward, "schema")
    assert "Dairy 5 Grocery 5" in output(steward, "categories")
    assert "Dairy > Yogurt > Greek 1" in output(steward, "categories", "yogurt")
    assert "Did you mean Dairy?" in steward.quickly("grocery", "categories", "diary").stderr

    shop = output(
        steward,
        "search",
        "-",
        "--avoid",
        "nuts",
        "--compare",
        108,
        input="cookies\nbananas\ncaviar\n".encode("utf-16"),
    )
    assert "bananas Produce Bananas about 0.38 lb $0.21 $0.55/lb $0.71" in shop
    assert "cookies 09B Ginger Cookies" in shop
    for words in (
        "ALLERGENS UNKNOWN",
        "Nothing matches",
        "Total: $2.71 for 2 products. It leaves out: caviar (not found).",
        "Store 108: $3.71 for the 2 items",
        "Avoiding tree nut",
    ):
        assert words in shop

    later(days=3)
    assert "3 days old. Renew it: steward grocery refresh 74" in output(steward, "search", "milk")
    assert "Only the stores on disk are listed" in output(steward, "stores")
    assert output(steward, "clear", 108) == "Deleted 14 products of 1 store."
    assert output(steward, "clear") == "Deleted 14 products of 1 store."
    assert "cannot be reached" in steward.quickly("grocery", "search", "milk").stderr


def test_the_household_and_a_budget(steward, hits):
    output(steward, "load", 74, hits)
    output(steward, "use", 74)
    assert "Nothing is kept" in output(steward, "household")
    output(steward, "household", "--avoid", "nuts", "--ingredient", "nutmeg")
    kept = output(steward, "household", "--usual", "milk", "077890944271")
    assert "tree nut, peanut Also avoided nutmeg My milk Hill Vitamin D Whole Milk, 1 gallon" in kept
    shop = output(steward, "search", "3 gallons of my milk", "--budget", 8, "--lift", "peanut")
    for words in (
        "buy 3 for $8.97",
        "$0.97 over",
        "Avoiding tree nut, nutmeg.",
        "Lifted for this list: peanut",
    ):
        assert words in shop
    assert "not filtered" in output(steward, "query", "SELECT 1")


def test_check_saves_what_a_maintainer_needs_and_no_key(online, wegmans, tmp_path):
    moved = {"planogram": None, "shelfSpot": "5A", "link": f"/p?key={wegmans.key}"}
    wegmans.stock([each | moved for each in small_store()])
    steward, file = Installation(online), tmp_path / "report.json"
    assert steward.quickly("grocery", "check", "--save", file).exit_code == 1
    report = json.loads(text := file.read_text(encoding="utf-8"))
    assert [each["assumption"] for each in report["findings"] if each["status"] == "broken"] == [
        "Hits have aisles"
    ]
    assert [record["hit"]["shelfSpot"] for record in report["records"][1:]] == ["5A"] * 3
    assert wegmans.key not in text
    assert "exists" in steward.quickly("grocery", "check", "--save", file).stderr


def test_maintenance_with_a_network(online, wegmans):
    steward = Installation(online)
    assert output(steward, "use", "Geneva,", "NY").startswith("Store 74 (Geneva, NY): 14 products")
    assert "*74 Geneva Geneva NY 74 Main Street 14" in output(steward, "stores")
    listed = json.loads(output(steward, "stores", "rochester", "--json"))["stores"]
    assert [store["storeNumber"] for store in listed] == ["18", "25"]
    wegmans.stock([*small_store(), hit(99)])
    assert "15 products" in output(steward, "refresh", "--all")
    assert output(steward, "refresh-key") == "Found the same key in the site's scripts."
    wegmans.key = "f" * 32
    assert output(steward, "refresh-key") == "Found a new key in the site's scripts."


def test_a_missing_file_is_named(steward, tmp_path):
    assert "There is no file" in steward.quickly("grocery", "load", 74, tmp_path / "none").stderr
    assert "not an ordinary file" in steward.quickly("grocery", "load", 74, tmp_path).stderr


def test_through_a_gateway_the_server_loads_and_the_users_avoid_list_holds(steward, settings, hits, tmp_path):
    with web_server([build("grocery")], settings) as server:
        remote = steward.but(
            home=tmp_path / "laptop", url=server.url, token=server.token, grocery_avoid=("milk",)
        )
        output(remote, "load", 74, hits)
        output(remote, "use", 74)
        assert json.loads(output(remote, "search", "milk", "--json"))["avoid"] == ["milk"]
    assert not (tmp_path / "laptop").exists()


def test_check_passes_on_a_site_that_is_as_assumed(online, wegmans):
    wegmans.stock(small_store() + [hit(number, path=f"Aisle {number % 3}") for number in range(20, 1200)])
    findings = json.loads(output(Installation(online), "check", "--json"))["findings"]
    assert {finding["status"] for finding in findings} == {"holds"}


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        (lambda site: setattr(site, "stores", {}), "The site lists its stores"),
        (
            lambda site: setattr(site, "published_key", "e" * 32),
            "The key opens an index with the store's products",
        ),
        (lambda site: site.stock([each | {"planogram": None} for each in small_store()]), "Hits have aisles"),
        (
            lambda site: site.stock(small_store() * 80, estimate=lambda n: n // 3),
            "Facets and filters divide the store",
        ),
        (
            lambda site: site.stock([each | {"lastUpdated": "2020-01-01"} for each in small_store()]),
            "The preferred index is kept up to date",
        ),
    ],
)
def test_check_names_the_assumption_that_broke(online, wegmans, change, broken):
    change(wegmans)
    result = Installation(online).quickly("grocery", "check")
    assert (result.exit_code, result.stderr) == (1, f"Broken: {broken}.\n")


def test_the_terminal_is_told_flags_and_commands(steward, tmp_path):
    (file := tmp_path / "hits.jsonl").write_bytes(
        as_lines([hit(1, "Crème Brûlée")]).decode().encode("cp1252")
    )
    assert "--encoding" in steward.quickly("grocery", "load", 74, file).stderr
    assert steward.quickly("grocery", "load", 74, file, "--encoding", "cp1252").stderr == ""
    for command, said in [
        (["search", "milk"], "steward grocery use STORE"),
        (["search", "milk", "--store", 74, "--diet", "nuts"], "use --avoid"),
        (["query", "SELECT * FROM stores", "--store", 74], "--database stores"),
        (["query", "SELEKT", "--store", 74], "steward grocery schema"),
    ]:
        assert said in steward.quickly("grocery", *command).stderr
