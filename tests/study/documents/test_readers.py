import re

import pytest
from rapidfuzz import fuzz

from steward.core.ai import ocr
from tests.study.samples import KRAZENIE, locked_pdf, pdf, scan
from tests.study.support import add, failure
from tests.support.assistant import in_process
from tests.support.needs import shared_data


async def text_of(assistant, name, pages=None):
    return (await assistant.call("get_user_material", filename=name, pages=pages))["text"]


async def test_a_text_reads_the_same_in_each_encoding_and_line_ending(empty):
    readings = set()
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1250"):
        for number, ending in enumerate(("\n", "\r\n", "\r")):
            name = f"{encoding} {number}.txt"
            await add(empty, name, KRAZENIE.replace("\n", ending).encode(encoding))
            readings.add(await text_of(empty, name))
    assert readings == {f"[page 1]\n{KRAZENIE.strip()}"}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.docx", b"PK\x03\x04", "broken"),
        ("a.ppt", b"\xd0\xcf\x11\xe0", "export as PDF"),
        ("renamed.pdf", b"PK\x03\x04....[Content_Types].xml", "export as PDF"),
        ("renamed.txt", b"{\\rtf1 text}", "export as PDF"),
        ("login.pdf", b"<html>Sign in</html>", "its content is not one"),
        ("program.txt", b"MZ\x90\x00\x03\x00\x00\x00\x04", "not text"),
        ("picture.md", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not text"),
        ("a.exe", b"hello", "not a PDF, PowerPoint"),
        ("a.txt", b"", "is empty"),
        ("a.txt", b" \n- \n", "holds no text"),
        ("cut.pdf", pdf([["Hello"]])[:150], "broken"),
        ("locked.pdf", locked_pdf(), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_file_is_refused_with_the_cause(empty, name, content, reason):
    assert reason in await failure(add(empty, name, content))
    assert (await empty.call("list_materials"))["total"] == 0


async def test_a_pdf_keeps_pages_labels_and_headings_and_loses_its_hyphens(empty):
    body = [
        "The loop of Henle concentrates the urine by a counter-",
        "current mechanism, which no beta-blocker changes. A beta-",
        "blocker lowers the release of renin.",
    ]
    content = pdf(
        [["Preface, in which little is said"], [(18, "The nephron"), *body]],
        catalog="/PageLabels<</Nums[0<</S/r>>]>>",
    )
    await add(empty, "kidney.txt", content)
    (passage,) = (await empty.call("search_materials", query="countercurrent"))["passages"]
    assert (passage["page"], passage["page_label"], passage["heading"]) == (2, "ii", "The nephron")
    assert passage["text"] == (
        "The loop of Henle concentrates the urine by a countercurrent mechanism, which no beta-blocker "
        "changes. "
        "A beta-blocker lowers the release of renin."
    )
    assert (await text_of(empty, "kidney", "2")).startswith("[page 2, printed ii]\nThe nephron\n")


async def test_an_accent_that_is_drawn_apart_joins_its_letter(empty):
    await add(empty, "a.pdf", pdf([["[(Ca tre) -80 (´) 413 (s) -80 (´) 413 (c punktu)] TJ"]]))
    assert await text_of(empty, "a.pdf") == "[page 1]\nCa treść punktu"


@pytest.mark.parametrize(
    ("cap", "reason"), [({"pdf_seconds": 0.001}, "TIMEOUT"), ({"pdf_memory_mb": 1}, "1 MB of memory")]
)
async def test_the_parser_is_capped(settings, cap, reason):
    async with in_process("study", settings.model_copy(update=cap)) as assistant:
        assert reason in await failure(add(assistant, "a.pdf", pdf([["Many words on a line."] * 45] * 500)))


async def test_without_ocr_a_scan_is_refused_and_a_later_mention_says_why(empty, monkeypatch):
    monkeypatch.setattr(ocr, "has_ocr", lambda: False)
    assert "extras add ocr" in await failure(add(empty, "scan.pdf", scan("The liver makes bile")))
    assert "no text layer" in await empty.refused("ask", input="@scan.pdf /utworz")
    assert (await empty.call("list_materials"))["unread"][0]["status"] == "refused"
    await empty.call("delete_material", filename="scan.pdf")
    assert (await empty.call("list_materials"))["unread"] == []


@pytest.mark.slow
async def test_with_ocr_a_scan_is_read_and_says_so(empty):
    added = await add(empty, "scan.pdf", scan("The liver makes bile"), seconds=170)
    assert "OCR" in added["note"]
    assert "liver makes bile" in await text_of(empty, "scan.pdf")
    await add(empty, "finn.pdf", shared_data("study/pdf/en-scanned-no-text.pdf").read_bytes(), seconds=170)
    assert "along a path amongst the trees" in await text_of(empty, "finn.pdf")


@pytest.mark.parametrize(
    ("name", "pages", "page", "words"),
    [
        ("pl-textbook-lshort", 172, 21, "są prawie zawsze ignorowane"),
        ("pl-thesis-detached-accents", 20, 8, "jest najczęściej stosowaną teorią objaśniającą"),
        ("de-textbook-geotopo", 117, 6, "Topologische Räume"),
        ("en-lecture-slides", 25, 2, "Proving impossibility results"),
        ("en-two-column-paper", 8, 2, "a property graph with directed edges"),
        ("en-google-docs", 1, 1, "Example document"),
        ("two-column-small", 3, 1, "Abstract"),
    ],
)
async def test_real_pdfs_are_read(empty, name, pages, page, words):
    added = await empty.call("add_material", path=str(shared_data(f"study/pdf/{name}.pdf")))
    assert added["files"][0]["pages"] == pages
    text = await text_of(empty, name, str(page))
    assert words in text
    assert not re.search("[\ufffe\ufb00-\ufb06˛´\r]", text)


async def test_real_pdfs_are_refused_for_the_right_reason(empty, monkeypatch):
    monkeypatch.setattr(ocr, "has_ocr", lambda: False)
    for name, reason in (
        ("password-openpassword", "locked with a password"),
        ("en-scanned-no-text", "no text layer"),
    ):
        assert reason in await empty.refused("add_material", path=str(shared_data(f"study/pdf/{name}.pdf")))


async def test_a_whole_book_can_be_read_piece_by_piece_and_matches_its_reference(empty):
    await empty.call("add_material", path=str(shared_data("study/pdf/de-textbook-geotopo.pdf")))
    text, pages = "", "1-117"
    while pages:
        reading = await empty.call("get_user_material", filename="de-textbook-geotopo", pages=pages)
        text, pages = f"{text} {reading['text']}", reading["next_pages"]
    assert re.findall(r"\[page (\d+)", text) == [str(number) for number in range(1, 118)]
    truth = shared_data("study/pdf/de-textbook-geotopo.truth.txt").read_text(encoding="utf-8")
    assert fuzz.ratio(*(re.findall(r"[^\W\d]{4,}", each) for each in (text, truth))) > 95
