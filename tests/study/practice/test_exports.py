import base64
import html
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from playwright.async_api import async_playwright

from tests.study.samples import MITRAL, key_of, to_save
from tests.study.support import failure
from tests.support.needs import chromium

STEM = "Zastawka: {a=b} ~ #1\n\n// <script>alert(1)</script> & \\n?"
KEY, WRONG = "%50% Na -> K", ["[html] pH <7,35", "a\tb", "Żadne z powyższych"]

# Anki's own importer, in a process of its own, as its library starts threads and warns.
IMPORT_INTO_ANKI = """
import json, sys
from anki.collection import Collection, ImportAnkiPackageRequest
collection = Collection(sys.argv[1])
for package in sys.argv[2:]:
    collection.import_anki_package(ImportAnkiPackageRequest(package_path=package))
cards = [collection.get_card(card) for card in collection.find_cards("")]
print(json.dumps([[collection.decks.name(card.did), card.note().fields[1]] for card in cards]))
"""


@pytest.fixture
async def test(desk):
    return await desk.call(
        "save_test", questions=[to_save(1, question=STEM, correct=KEY, wrong=WRONG), to_save(2)]
    )


async def exported(desk, kind, **arguments):
    return base64.b64decode((await desk.invoke("export_result", format=kind, **arguments))["content"])


async def test_wolfmed_gets_a_bare_array(desk, test):
    assert json.loads(await exported(desk, "wolfmed")) == test["questions"]


async def test_gift_keeps_text_as_text(desk, test):
    def unescaped(text):
        return html.unescape(re.sub(r"\\(.)", r"\1", text).replace("<br>", "\n"))

    first, _ = (await exported(desk, "gift")).decode().split("\n\n")
    head, *options, feedback, closing = first.split("\n")
    plain = r"((?:\\.|[^~=#{}:\\])+)"
    assert unescaped(re.fullmatch(rf"::{plain}::\[html\]{plain} {{", head)[2]) == STEM
    marked = [re.fullmatch(rf"\t([=~])(?![%\[]){plain}", option).groups() for option in options]
    assert {unescaped(text): mark for mark, text in marked} == {KEY: "="} | dict.fromkeys(WRONG, "~")
    assert ("->" in first, feedback[:5], closing) == (False, "\t####", "}")


async def test_moodle_xml_does_not_shuffle_none_of_the_above(desk, test):
    first, second = ElementTree.fromstring(await exported(desk, "moodle-xml"))
    assert html.unescape(first.findtext("questiontext/text").replace("<br>", "\n")) == STEM
    assert [html.unescape(each.findtext("text")) for each in first.findall("answer[@fraction='100']")] == [
        KEY
    ]
    assert [each.findtext("shuffleanswers") for each in (first, second)] == ["0", "1"]


async def test_quizlet_has_one_tab_on_each_line(desk, test):
    rows = [
        line.split("\t") for line in (await exported(desk, "quizlet", id=test["id"])).decode().splitlines()
    ]
    assert [answer for _, answer in rows] == [KEY, "Mitral 2"]


async def test_a_format_that_does_not_fit_is_explained(desk):
    assert "Make one with /utworz" in await failure(exported(desk, "gift"))
    cards = await desk.call("flashcards", context="@heart")
    assert "is for tests" in await failure(exported(desk, "gift", id=cards["id"]))


async def test_an_edited_card_updates_its_anki_note(desk, tmp_path, later):
    card = {"questionText": "Mitral valve?", "answerText": "pH <7,35", "quote": MITRAL}
    (saved,) = (await desk.call("save_flashcards", flashcards=[card]))["flashcards"]
    (tmp_path / "1.apkg").write_bytes(await exported(desk, "anki"))
    later(hours=1)
    await desk.invoke("edit_card", id=saved["id"], answerText="pH <7,30")
    (tmp_path / "2.apkg").write_bytes(await exported(desk, "anki"))
    files = [tmp_path / name for name in ("collection.anki2", "1.apkg", "2.apkg")]
    done = subprocess.run([sys.executable, "-c", IMPORT_INTO_ANKI, *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == [["Steward::anatomy::cardiology", "pH &lt;7,30"]]


@pytest.mark.slow
async def test_a_classmate_takes_the_html_test_offline(desk, test, tmp_path):
    (tmp_path / "test.html").write_bytes(await exported(desk, "html"))
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium())
        page = await browser.new_page(offline=True)
        await page.goto((tmp_path / "test.html").as_uri())
        assert await page.locator("legend").first.text_content() == f"1. {STEM}"
        assert not await page.locator(".solution").first.is_visible()
        await page.get_by_label(key_of(test["questions"][0])[1]).check()
        await page.get_by_label("Aortic").check()
        await page.locator("button").first.click()
        assert (await page.locator("output").text_content()).endswith("1 / 2")
        assert "heart.md, p. 1" in await page.locator(".solution").last.inner_text()
        await browser.close()
