"""Catalogues from files of saved hits."""

import base64
import json

import pytest

from steward.core.errors import StewardError
from tests.grocery.records import as_lines, hit, small_store
from tests.support.assistant import in_process

HITS = [hit(1, "Crème Brûlée"), hit(2, "Jalapeños"), hit(3, "Elsewhere", store="108")]
TEXT = as_lines(HITS).decode()


def names(catalogue):
    with catalogue.open() as database:
        return [name for (name,) in database.execute("SELECT name FROM products ORDER BY product_id")]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-be"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", "\n \n").strip().encode(),
        (TEXT + TEXT).encode(),
        f"```json\n// saved today\n{TEXT}```".encode(),
        json.dumps(HITS).encode(),
        json.dumps({"results": [{"hits": HITS}]}, indent=2).encode(),
    ],
    ids=["bom", "utf-16", "unmarked", "cp1252", "crlf", "cr", "blanks", "twice", "remarks", "array", "reply"],
)
def test_a_file_reads_the_same_however_it_was_saved(load, content):
    catalogue = load(content)
    assert (names(catalogue), catalogue.warning) == (["Crème Brûlée", "Jalapeños"], None)


def test_broken_lines_are_named_and_the_rest_is_kept(load):
    catalogue = load(b"[" * 5000 + b"\n" + TEXT.encode() + as_lines([hit(4)])[:50])
    assert catalogue.product_count == 2
    assert catalogue.warning.startswith("No JSON object on line 1, 5. This catalogue has 2 of 4 products.")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "It must be JSON Lines"),
        (b"name,price\nmilk,3\n", "It must be JSON Lines"),
        (bytes(range(256)), "It must be JSON Lines"),
        (as_lines(small_store("108")), "Load one that it has: 108"),
        (as_lines(small_store()[:3]), "steward grocery clear 74"),
    ],
    ids=["empty", "csv", "binary", "another store", "much smaller"],
)
def test_a_wrong_file_is_refused_and_changes_nothing(load, content, words):
    good = load(small_store())
    with pytest.raises(StewardError, match=words):
        load(content)
    assert [path.name for path in good.path.parent.iterdir()] == [good.path.name]


async def test_only_an_admin_loads_and_no_server_opens_a_path(settings, stranger, tmp_path):
    file = {"name": "hits.jsonl", "content": base64.b64encode(TEXT.encode()).decode()}
    (path := tmp_path / "hits.jsonl").write_bytes(TEXT.encode())
    async with (
        in_process("grocery", settings, caller=stranger) as other,
        in_process("grocery", settings) as admin,
    ):
        for operation in ("load_store", "clear_stores", "refresh_key", "check_assumptions"):
            with pytest.raises(StewardError, match="Only an admin"):
                await other.invoke(operation)
        with pytest.raises(StewardError, match="FORBIDDEN"):
            await admin.invoke("load_store_from_disk", storeNumber="74", location=str(path))
        assert (await admin.invoke("load_store", storeNumber="74", file=file))["productCount"] == 2
