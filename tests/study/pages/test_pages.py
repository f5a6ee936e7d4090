"""The pages, without a browser."""

import html
import re

import pytest

from steward.study.operations.page_data import CELLS_ON_A_PAGE
from tests.study.samples import HEART, MITRAL, pdf
from tests.support.browser import signed_in
from tests.support.model import HANG, scripted_model
from tests.support.web import web_server


@pytest.fixture
def student(site):
    with signed_in(site) as http:
        http.send_form("/study/materials/paste", title="heart", text=HEART).raise_for_status()
        yield http


def link(page, start):
    return html.unescape(re.search(rf'href="({re.escape(start)}[^"]*)"', page.text)[1])


def test_a_citation_marks_its_quote_across_the_lines_of_a_pdf(student):
    lines = ["Surfactant lowers the tension of water, so that", "the small alveoli stay open."]
    files = {"files": ("lungs & air.pdf", pdf([["The title page of the lecture."], lines]))}
    assert "lungs &amp; air.pdf: Added" in student.send_form("/study/materials/upload", files).text
    notebook = student.send_form("/study/cells/a/ask", input="What does surfactant lower?")
    cited = student.get(link(notebook, "/study/materials/read"))
    assert "Page 2 of 2" in cited.text
    assert " ".join(re.findall(r"<mark[^>]*>(.*?)</mark>", cited.text)) == " ".join(lines)
    assert student.get(link(cited, "/study/materials/original")).content == files["files"][1]


def test_a_quote_that_has_gone_is_said_to_have(student):
    student.send_form("/study/materials/paste", title="heart", text="All of it is new.", replace="on")
    page = student.get("/study/materials/read", params={"file": "heart.md", "quote": MITRAL}).text
    assert "no longer in this file" in page
    assert "<mark" not in page


def test_an_upload_that_is_partly_refused_is_not_shown_as_a_success(student):
    files = [("files", ("a.txt", b"The spleen filters blood.")), ("files", ("b.docx", b"old"))]
    page = student.send_form("/study/materials/upload", files).text
    assert re.search(r'class="notice warn.*b\.docx: Refused.*a\.txt: Added', page, re.S)


def test_a_tab_that_corrects_the_front_leaves_another_tabs_back(student):
    student.send_form("/study/cards/deck", questionText="Filters blood?", answerText="The liver")
    page = student.get("/study/cards/deck").text
    address = re.search(r'action="([^"]+/edit)"', page)[1]
    shown = dict(re.findall(r'name="(shown_\w+)" value="([^"]*)"', page))
    student.send_form(address, **shown, questionText="Filters blood?", answerText="The spleen")
    student.send_form(address, **shown, questionText="What filters blood?", answerText="The liver")
    page = student.get("/study/cards/deck").text
    assert "What filters blood?" in page
    assert "The spleen" in page


def test_coverage_is_under_today(student):
    assert re.search(r'aria-current="page">Today<', student.get("/study/coverage").text)


def test_a_refused_line_is_kept(student):
    refused = student.send_form("/study/cells/a/ask", input="@haert what is systole?")
    assert refused.status_code == 404
    assert "Did you mean heart.md?" in refused.text
    assert 'value="@haert what is systole?"' in refused.text


def test_cells_are_paged_and_a_moved_one_is_followed(student):
    for number in range(CELLS_ON_A_PAGE + 1):
        last = student.send_form(f"/study/cells/odd/{number}/write", content=f"Remark {number}.")
    assert re.findall(r"<p>Remark (\d+)", last.text) == [str(CELLS_ON_A_PAGE)]
    moved = student.send_form(f"/study/cells/odd/{CELLS_ON_A_PAGE}/move", position="1")
    assert re.findall(r"<p>Remark (\d+)", moved.text)[:3] == ["0", str(CELLS_ON_A_PAGE), "1"]
    assert 'rel="next"' in moved.text
    assert 'rel="next"' not in student.send_form("/study/cells/odd/0/delete").text


def test_a_result_is_exported_and_leaves_its_cell_when_deleted(student):
    result = link(student.send_form("/study/cells/a/ask", input="@heart /quiz"), "/study/history/")
    exports = re.findall(r'href="(/study/export[^"]*)"', student.get(result).text)
    assert len(exports) == 6
    for address in exports:
        assert student.get(html.unescape(address)).headers["Content-Disposition"].startswith("attachment")
    assert "Nothing is saved yet" in student.send_form(f"{result}/delete").text
    assert result not in student.get("/study").text


def test_a_result_that_is_being_written_is_shown_as_such(settings):
    with web_server(None, settings) as site, signed_in(site) as http:
        http.send_form("/study/materials/paste", title="heart", text=HEART)
    hasty = settings.model_copy(update={"max_wait_seconds": 0.1})
    with (
        scripted_model(hasty, HANG) as model,
        web_server(None, model.settings) as site,
        signed_in(site) as http,
    ):
        notebook = http.send_form("/study/cells/a/ask", input="@heart /quiz")
        result = http.get(link(notebook, "/study/history/"))
    assert "data-pending" in notebook.text
    assert "Still being written" in result.text
    assert "get_result" not in result.text


def test_pasting_under_a_used_title_keeps_the_first(student):
    assert (
        "You already have heart.md"
        in student.send_form("/study/materials/paste", title="heart", text="New").text
    )
    assert "mitral" in student.get("/study/materials/read", params={"file": "heart.md"}).text


def test_quoted_text_is_shown_as_it_is(student):
    formula = "The bolus is 2*weight*0.1 units [1] at most."
    student.send_form("/study/materials/paste", title="bolus", text=formula)
    notebook = student.send_form("/study/cells/a/ask", input="What is the bolus?")
    assert f">{formula} <a " in notebook.text
    assert formula in student.get(link(notebook, "/study/materials/read")).text
