"""Catalogues from files of saved hits."""

import base64
import gzip
import io
import json
import sqlite3
from contextlib import closing

import pytest

from steward.core.errors import StewardError
from steward.core.i18n.translation import Reader
from steward.grocery.catalogue import saved_hits
from steward.grocery.catalogue.reader import catalogue_at
from steward.grocery.catalogue.saved_hits import Lines
from steward.grocery.store.cache import Cache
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
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", "\n \n").strip().encode(),
        (TEXT + TEXT).encode(),
        f"```json\n// saved today\n{TEXT}```".encode(),
        json.dumps(HITS).encode(),
        json.dumps({"results": [{"hits": HITS}]}, indent=2).encode(),
    ],
    ids=["bom", "utf-16", "unmarked", "crlf", "cr", "blanks", "twice", "remarks", "array", "reply"],
)
def test_a_file_reads_the_same_however_it_was_saved(load, content):
    catalogue = load(content)
    assert (names(catalogue), catalogue.warning) == (["Crème Brûlée", "Jalapeños"], None)


async def test_an_assumed_encoding_is_told_and_another_can_be_named(settings):
    file = {"name": "hits.jsonl", "content": base64.b64encode(TEXT.encode("cp1252")).decode()}
    async with in_process("grocery", settings) as admin:
        guessed = await admin.invoke("load_store", storeNumber="74", file=file)
        named = await admin.invoke("load_store", storeNumber="74", file=file, encoding="windows-1252")
    assert f"it was read as {guessed['assumedEncoding']}." in guessed["warning"]
    assert (named["assumedEncoding"], named["warning"]) == (None, None)
    assert names(Cache(settings).catalogue("74")) == ["Crème Brûlée", "Jalapeños"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_large_file_reads_the_same_in_pieces(monkeypatch, encoding):
    monkeypatch.setattr(saved_hits, "_BYTES_AT_ONCE", 100)
    assert list(Lines(io.BytesIO(TEXT.replace("\n", "\r\n").encode(encoding)))) == TEXT.splitlines()
    with pytest.raises(StewardError, match="Line 4 of the file"):
        list(Lines(io.BytesIO(TEXT.encode() + b"\xff"), "utf-8"))


@pytest.mark.parametrize(
    ("source", "on_a_page"), [("file", "As stored."), ("products_v2", "This catalogue may")]
)
def test_the_first_releases_warning_is_still_given(load, source, on_a_page):
    path = load(HITS).path
    with closing(sqlite3.connect(older := path.rename(path.with_name("1.db")))) as database, database:
        database.execute("DROP TABLE _warning")
        database.execute("UPDATE _edition SET warning = 'As stored.', source = ?", [source])
    assert catalogue_at(older).warning == "As stored."
    assert Reader("page").say(catalogue_at(older).warning).startswith(on_a_page)


def test_broken_lines_are_named_and_the_rest_is_kept(load):
    catalogue = load(b"[" * 5000 + b"\n" + TEXT.encode() + as_lines([hit(4)])[:50])
    assert catalogue.product_count == 2
    assert catalogue.warning.startswith("No JSON object on line 1, 5. This catalogue has 2 of 4 products.")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "It must be JSON Lines"),
        (b"name,price\nmilk,3\n", "It must be JSON Lines"),
        (bytes(range(256)), "is not text"),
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


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_encoding_is_not_detected_again_for_each_piece(load, monkeypatch, encoding):
    detections, decode = [], saved_hits.decode
    monkeypatch.setattr(saved_hits, "_BYTES_AT_ONCE", 5000)
    monkeypatch.setattr(saved_hits, "decode", lambda *given: detections.append(1) or decode(*given))
    catalogue = load(as_lines([hit(number, "Café Rosé") for number in range(100)]).decode().encode(encoding))
    assert (set(names(catalogue)), len(detections)) == ({"Café Rosé"}, 1)


def test_a_compressed_file_is_called_that(load):
    with pytest.raises(StewardError, match="compressed"):
        load(gzip.compress(as_lines(HITS)))


def test_a_product_in_too_deep_a_category_is_left_out_with_the_cause(load):
    catalogue = load([hit(1), hit(2, path=" > ".join("abcdefghijk"))])
    assert catalogue.product_count == 1
    assert "over 10 levels" in catalogue.warning
