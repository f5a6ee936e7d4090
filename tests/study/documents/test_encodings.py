"""Text files that are not Unicode: what is assumed, and naming another encoding."""

import anyio
import pytest

from steward.core import decoding
from steward.core.errors import StewardError
from tests.study.samples import KRAZENIE
from tests.study.support import add

DOSES = "Cisplatin is given at 75 mg/m² every three weeks.\nA prescription costs £9."
# Its ą and ś are other letters in Windows-1250.
LATIN_2 = KRAZENIE.encode("iso8859-2", "ignore")


async def text_of(assistant):
    return (await assistant.call("get_user_material", filename="a.txt"))["text"].removeprefix("[page 1]\n")


async def until_read(assistant):
    with anyio.fail_after(60):
        while (await assistant.call("list_materials"))["unread"]:
            await anyio.sleep(0.05)


@pytest.mark.parametrize(("text", "encoding"), [(DOSES, "Windows-1252"), (KRAZENIE.strip(), "Windows-1250")])
async def test_a_windows_note_reads_rightly_and_says_what_was_assumed(empty, text, encoding):
    for status in ("added", "unchanged"):
        added = await add(empty, "a.txt", text.encode(encoding))
        assert (added["status"], added["assumed_encoding"]) == (status, encoding)
        assert f"read as {encoding}" in added["note"]
    assert await text_of(empty) == text
    in_unicode = await add(empty, "a.txt", text.encode())
    assert in_unicode == {
        "file": "a.txt",
        "category": "general",
        "status": "unchanged",
        "pages": 1,
        "note": None,
    }


@pytest.mark.both_databases
async def test_naming_the_encoding_mends_a_material_and_no_later_guess_undoes_that(empty):
    await add(empty, "a.txt", LATIN_2)
    assert "krążenia" not in await text_of(empty)
    mended = await add(empty, "a.txt", LATIN_2, encoding="iso-8859-2")
    assert (mended["status"], mended["note"]) == ("replaced", None)
    assert (await add(empty, "a.txt", LATIN_2))["status"] == "unchanged"
    assert (await add(empty, "a.txt", LATIN_2 + b"Koniec."))["status"] == "replaced"
    assert "krążenia" in await text_of(empty)


@pytest.mark.parametrize(("encoding", "note"), [("iso-8859-2", False), (None, True)])
async def test_a_file_that_is_left_to_a_job_keeps_its_encoding_and_its_remark(empty, encoding, note):
    added = await add(empty, "a.txt", LATIN_2, encoding=encoding, seconds=0)
    assert ("read as" in added["note"]) == note
    await until_read(empty)
    assert ("krążenia" in await text_of(empty)) != note


@pytest.mark.parametrize("seconds", [50, 0], ids=["at once", "by a job"])
async def test_pasted_notes_are_never_guessed_at(empty, monkeypatch, seconds):
    monkeypatch.setattr(decoding, "_detected", lambda content: "cp1252")
    await empty.invoke("add_material", title="a.txt", text=f"\ufeff{DOSES}", seconds=seconds)
    await until_read(empty)
    assert await text_of(empty) == DOSES


@pytest.mark.parametrize("encoding", ["utf-8", "klingon", "base64"])
async def test_an_encoding_that_does_not_fit_is_refused_and_the_material_stays(empty, encoding):
    await add(empty, "a.txt", DOSES.encode("cp1252"))
    with pytest.raises(StewardError, match=r"a\.txt: ") as raised:
        await add(empty, "a.txt", DOSES.encode("cp1252"), encoding=encoding)
    assert raised.value.field == "encoding"
    assert await text_of(empty) == DOSES


def test_the_terminal_offers_its_option(steward, tmp_path):
    (note := tmp_path / "a.txt").write_bytes(LATIN_2)
    assert "--encoding" in steward.run("study", "add", str(note)).stderr
    assert "Replaced" in steward.run("study", "add", str(note), "--encoding", "iso-8859-2").stdout
    assert "krążenia" in steward.run("study", "read", "a.txt").stdout
