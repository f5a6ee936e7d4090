"""Tables, shifted digits and hidden text, in each format."""

import io

import anyio
import docx
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

from steward.study.documents import plain
from steward.study.documents.document import split_into_chunks
from steward.study.ingest import store
from tests.study.samples import pdf
from tests.study.support import add
from tests.support.assistant import in_process
from tests.support.browser import chromium
from tests.support.needs import shared_data

GRID = [["Metal", "Ore", "Use"], ["Tin", "cassiterite", "solder"], ["Lead", "galena", "batteries"]]
LEAD = "Metal: Lead | Ore: galena | Use: batteries"
CARD = {"questionText": "Which ore gives lead?", "answerText": "Galena", "quote": LEAD}


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


async def lines_of(student, name):
    return list(
        filter(None, (await student.call("get_user_material", filename=name))["text"].splitlines()[1:])
    )


def fill(table, grid=GRID):
    for row, cells in zip(table.rows, grid, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text


def slides():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Ores"
    fill(slide.shapes.add_table(3, 3, 0, 0, 900, 900).table)
    paragraph = slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, style in [("Yield 10", {}), ("5", {"baseline": "30000"}), (" wrong", {"strike": "sngStrike"})]:
        run = paragraph.add_run()
        run.text = text
        run.font._element.attrib.update(style)
    slide.notes_slide.notes_text_frame.text = "Mention smelting."
    return saved(deck)


def handout():
    document = docx.Document()
    document.add_heading("Ores")
    fill(document.add_table(3, 3))
    paragraph = document.add_paragraph("Yield 10")
    paragraph.add_run("5").font.superscript = True
    paragraph.add_run(" wrong").font.strike = True
    document.add_paragraph("Mention smelting.", style="List Bullet")
    return saved(document)


def notes():
    rows = [f"| {' | '.join(row)} |" for row in (GRID[0], ["---"] * 3, *GRID[1:])]
    text = "Yield 10<sup>5</sup> ~~wrong~~\n%% wrong %%\nMention ==smelting==."
    return "\n".join(["---", "tags: wrong", "---", "# Ores", *rows, "", text]).encode()


def ruled(rows, stroke="S"):
    """A page that draws a table. With the stroke "n" it has no rules, and a cell may wrap at a "/"."""
    cells = (
        f"ET {50 + 100 * column} {700 - 30 * row} 100 30 re {stroke} "
        f"BT /F 11 Tf {55 + 100 * column} {718 - 30 * row} Td ({text.replace('/', ') Tj 0 -12 Td (')}) Tj"
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
    )
    return [f"{' '.join(cells)} [] TJ"]


@pytest.mark.parametrize(
    ("name", "make", "page"), [("a.pptx", slides, 2), ("a.docx", handout, 1), ("a.md", notes, 1)]
)
async def test_each_format_keeps_rows_and_powers_and_drops_what_is_struck_out(empty, name, make, page):
    await add(empty, name, make())
    asked = await empty.invoke("ask", input="What is the ore of lead?")
    assert asked["answer"] == f"{LEAD} [1]"
    assert (asked["sources"][0]["page"], asked["sources"][0]["heading"]) == (page, "Ores")
    text = (await empty.call("get_user_material", filename=name))["text"]
    assert "Yield 10⁵" in text
    assert "Mention smelting." in text
    assert "wrong" not in text


@pytest.mark.parametrize("stroke", ["S", "n"], ids=["ruled", "unruled"])
async def test_a_row_of_a_pdf_is_whole_and_keeps_its_titles_on_the_next_page(empty, stroke):
    wrapped = ["Unalloyed red/copper", "cuprite", "wire, pipes and/roofs"]
    await add(empty, "a.pdf", pdf([ruled([GRID[0], wrapped, GRID[1]], stroke), ruled(GRID[2:], stroke)]))
    found = (await empty.call("search_materials", query="galena cuprite"))["passages"]
    assert {each["text"]: each["page"] for each in found} == {
        "Metal: Unalloyed red copper | Ore: cuprite | Use: wire, pipes and roofs": 1,
        LEAD: 2,
    }


@pytest.mark.parametrize("stroke", ["S", "n"], ids=["ruled", "unruled"])
async def test_lines_that_the_author_ended_in_a_cell_stay_apart(empty, stroke):
    rows = [GRID[0], ["Tin", "cassiterite", "cans/foil"], ["Lead", "galena", "starter batteries"]]
    await add(empty, "a.pdf", pdf([ruled(rows, stroke)]))
    assert "Metal: Tin | Ore: cassiterite | Use: cans; foil" in await lines_of(empty, "a.pdf")


@pytest.mark.slow
async def test_a_tagged_pdf_tells_ended_lines_from_wrapped_ones_in_a_narrow_cell(empty):
    read = {
        "batteries<br>shielding": "batteries; shielding",
        "<p>batteries<p>shielding": "batteries; shielding",
        "radiation shielding": "radiation shielding",
        "radiation <b>shielding</b>": "radiation shielding",
    }
    rows = "".join(f"<tr><td>Lead<td>{cell}" for cell in read)
    style = "td { width: 4em; border: 1px solid } table { border-collapse: collapse }"
    async with chromium() as browser:
        tab = await browser.new_page()
        await tab.set_content(f"<style>{style}</style><table><tr><td>Metal<td>Use{rows}</table>")
        await add(empty, "a.pdf", await tab.pdf(tagged=True))
    assert await lines_of(empty, "a.pdf") == [f"Metal: Lead | Use: {each}" for each in read.values()]


async def test_a_table_with_open_sides_keeps_its_outer_columns(empty):
    lines = [f"50 {y} m 450 {y} l S" for y in (640, 670, 700, 730)]
    lines += [f"{x} 640 m {x} 730 l S" for x in (150, 250, 350)]
    rows = [[*row, last] for row, last in zip(GRID, ("code", "Sn", "Pb"), strict=True)]
    await add(empty, "a.pdf", pdf([[f"ET {' '.join(lines)} BT [] TJ", *ruled(rows, "n")]]))
    (passage,) = (await empty.call("search_materials", query="galena"))["passages"]
    assert passage["text"] == f"{LEAD} | code: Pb"


OFFICE = "http://schemas.openxmlformats.org"
MATHS = f'<m:oMath xmlns:m="{OFFICE}/officeDocument/2006/math"><m:r><m:t>12</m:t></m:r></m:oMath>'


async def test_a_slide_gives_its_charts_diagrams_and_the_words_around_a_formula(empty):
    slide = (deck := pptx.Presentation()).slides.add_slide(deck.slide_layouts[6])
    figures = CategoryChartData()
    figures.categories = ["Tin", "Lead"]
    figures.add_series("Density", [7.3, 11.3])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, figures)
    names = f'xmlns:a="{OFFICE}/drawingml/2006/main" xmlns:p="{OFFICE}/presentationml/2006/main"'
    steps = f"<dataModel {names}><a:p><a:r><a:t>Roast the ore</a:t></a:r></a:p></dataModel>".encode()
    diagram = Part(PackURI("/ppt/diagrams/data1.xml"), "application/xml", deck.part.package, steps)
    slide.part.relate_to(diagram, f"{OFFICE}/officeDocument/2006/relationships/diagramData")
    shape = f"<p:sp><p:txBody><a:p><a:r><a:t>Yield is </a:t></a:r><m>{MATHS}</m></a:p></p:txBody></p:sp>"
    slide.shapes._spTree.append(
        pptx.oxml.parse_xml(
            f"<AlternateContent xmlns='urn:choice' {names}><Choice>{shape}</Choice></AlternateContent>"
        )
    )
    await add(empty, "a.pptx", saved(deck))
    assert (await empty.call("get_user_material", filename="a.pptx"))["text"].splitlines()[1:] == [
        "Tin | Density: 7.3",
        "Lead | Density: 11.3",
        "Roast the ore",
        "Yield is [formula]",
    ]


async def test_word_gives_a_text_box_once_and_marks_a_formula(empty):
    paragraph = (document := docx.Document()).add_paragraph("Yield is ")
    paragraph._p.append(docx.oxml.parse_xml(MATHS))
    box = "<w:txbxContent><w:p><w:r><w:t>Wear gloves</w:t></w:r></w:p></w:txbxContent>"
    names = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main"'
    both = f"<w:r {names}><Choice>{box}</Choice><Fallback>{box}</Fallback></w:r>"
    paragraph._p.append(docx.oxml.parse_xml(both))
    await add(empty, "a.docx", saved(document))
    text = (await empty.call("get_user_material", filename="a.docx"))["text"]
    assert text.splitlines()[1:] == ["Yield is [formula]", "", "Wear gloves"]


WORD = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main"'


async def test_word_gives_what_a_content_control_holds_but_no_table_of_contents(empty):
    document = docx.Document()
    for text, kind in [
        ("Ores 1", "<w:docPartObj/>"),
        ("Click to type", "<w:showingPlcHdr/>"),
        ("Wear gloves", ""),
    ]:
        content = f"<w:sdtContent><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:sdtContent>"
        control = f"<w:sdt {WORD}><w:sdtPr>{kind}</w:sdtPr>{content}</w:sdt>"
        document.element.body.insert(0, docx.oxml.parse_xml(control))
    await add(empty, "a.docx", saved(document))
    assert await lines_of(empty, "a.docx") == ["Wear gloves"]


async def test_a_row_that_starts_late_keeps_its_cells_under_their_titles(empty):
    fill(table := (document := docx.Document()).add_table(3, 3))
    row = table.rows[2]._tr
    row.remove(row.tc_lst[0])
    row.insert(0, docx.oxml.parse_xml(f'<w:trPr {WORD}><w:gridBefore w:val="1"/></w:trPr>'))
    await add(empty, "a.docx", saved(document))
    assert (await lines_of(empty, "a.docx"))[-1] == LEAD.replace("Lead", "Tin")


async def test_signs_in_a_symbol_font_are_read_as_they_are_drawn(empty):
    paragraph = (document := docx.Document()).add_paragraph("Give 50 ")
    paragraph.add_run("m").font.name = "Symbol"
    signs = '<w:sym w:font="Wingdings" w:char="F0E0"/><w:sym w:font="Symbol" w:char="F0B3"/>'
    paragraph._p.append(docx.oxml.parse_xml(f"<w:r {WORD}><w:t>g</w:t>{signs}<w:t>2 mm</w:t></w:r>"))
    await add(empty, "a.docx", saved(document))

    slide = (deck := pptx.Presentation()).slides.add_slide(deck.slide_layouts[6])
    line = slide.shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, kind, font in [
        ("Give 50 ", "latin", "Segoe UI Symbol"),
        ("m", "latin", "Symbol"),
        ("g\uf0e0", "sym", "Wingdings"),
        ("\uf0b32 mm", "sym", "Symbol"),
    ]:
        run = f'<a:rPr><a:{kind} typeface="{font}"/></a:rPr><a:t>{text}</a:t>'
        line._p.append(pptx.oxml.parse_xml(f'<a:r xmlns:a="{OFFICE}/drawingml/2006/main">{run}</a:r>'))
    await add(empty, "a.pptx", saved(deck))
    assert await lines_of(empty, "a.docx") == await lines_of(empty, "a.pptx") == ["Give 50 μg→≥2 mm"]


async def test_a_pdf_that_gives_a_symbol_font_private_codes_is_read_as_it_is_drawn(empty):
    codes = "begincmap 2 beginbfchar <6D> <F06D> <AE> <F0AE> endbfchar endcmap"
    text = r"BT 50 700 Td /S 11 Tf (\256) Tj /F 11 Tf ( The usual dose is 50 ) Tj"
    text += " /S 11 Tf (m) Tj /F 11 Tf (g) Tj ET"
    fonts = "/F <</Subtype/Type1/BaseFont/Helvetica>> /S <</Subtype/Type1/BaseFont/Symbol/ToUnicode 5 0 R>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<<{fonts}>>>>>>",
        *(f"<</Length {len(each)}>>\nstream\n{each}\nendstream" for each in (text, codes)),
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    body = body.replace("<</Subtype", "<</Type/Font/Subtype")
    await add(empty, "a.pdf", f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode())
    assert await lines_of(empty, "a.pdf") == ["• The usual dose is 50 μg"]


async def test_footnotes_follow_their_paragraph_and_one_that_cites_is_no_answer(empty):
    paragraph = (document := docx.Document()).add_paragraph("The limit is 10")
    texts = {7: "Halve it for children.", 9: "Lee K.: Limits. Leeds 2019."}
    notes = "".join(
        f'<w:footnote w:id="{id}"><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:footnote>'
        for id, text in texts.items()
    )
    content = f"<w:footnotes {WORD}>{notes}</w:footnotes>".encode()
    part = docx.opc.part.Part(docx.opc.packuri.PackURI("/word/footnotes.xml"), "application/xml", content)
    document.part.relate_to(part, f"{OFFICE}/officeDocument/2006/relationships/footnotes")
    for id in texts:
        paragraph._p.append(docx.oxml.parse_xml(f'<w:r {WORD}><w:footnoteReference w:id="{id}"/></w:r>'))
    await add(empty, "a.docx", saved(document))
    assert await lines_of(empty, "a.docx") == ["The limit is 10 ¹ ²", f"¹ {texts[7]}", f"² {texts[9]}"]
    assert (await empty.call("search_materials", query="children"))["passages"]
    assert not (await empty.call("search_materials", query="Leeds"))["passages"]


@pytest.mark.parametrize("name", ["a.docx", "a.pptx"])
async def test_merged_cells_give_each_column_its_own_title_and_each_row_its_value(empty, name):
    grid = [
        ["Doses", "", ""],
        ["Drug", "Dose", ""],
        ["", "Adult", "Child"],
        ["Alfa", "1 g", "none"],
        ["Beta", "2 g", ""],
    ]
    if name == "a.docx":
        table = (file := docx.Document()).add_table(5, 3)
    else:
        slide = (file := pptx.Presentation()).slides.add_slide(file.slide_layouts[6])
        table = slide.shapes.add_table(5, 3, 0, 0, 900, 900).table
    fill(table, grid)
    for first, last in [((0, 0), (0, 2)), ((1, 0), (2, 0)), ((1, 1), (1, 2)), ((3, 2), (4, 2))]:
        table.cell(*first).merge(table.cell(*last))
    await add(empty, name, saved(file))
    assert await lines_of(empty, name) == [
        "Doses",
        "Drug: Alfa | Dose Adult: 1 g | Dose Child: none",
        "Drug: Beta | Dose Adult: 2 g | Dose Child: none",
    ]


async def test_a_hidden_slide_can_be_read_and_answers_nothing(empty):
    deck = pptx.Presentation(io.BytesIO(slides()))
    deck.slides[0].shapes.add_textbox(0, 0, 9, 9).text_frame.text = "Welcome to the course"
    deck.slides[1].element.set("show", "0")
    await add(empty, "a.pptx", saved(deck))
    assert LEAD in await lines_of(empty, "a.pptx")
    assert not (await empty.call("search_materials", query="galena ores"))["passages"]


@pytest.mark.parametrize(
    "points",
    ["Never:\n\n- Shake the vial.\n- Freeze insulin.", "**Avoid:**\n1. Shaking\n2. Freezing insulin"],
)
async def test_a_point_of_a_list_is_answered_with_the_line_that_opens_it(empty, points):
    await add(empty, "a.md", f"Storage matters.\n\n{points}".encode())
    assert (await empty.invoke("ask", input="Should I freeze insulin?"))["answer"].endswith(f"{points} [1]")


async def test_a_quote_keeps_both_marks_of_a_bold_term(empty):
    await add(empty, "a.md", b"**Galena** is the ore that gives lead.")
    saved = await empty.call(
        "save_flashcards", flashcards=[CARD | {"quote": "Galena is the ore that gives lead"}]
    )
    assert saved["evidence"][0]["quote"] == "**Galena** is the ore that gives lead"


async def test_a_pdf_keeps_its_shifted_digits(empty):
    def shifted(before, digits, rise, after):
        return f"({before}) Tj /F 7 Tf {rise} Ts ({digits}) Tj /F 11 Tf 0 Ts [({after})] TJ"

    lines = [
        shifted("Up to 10", "-3", 4, " mol."),
        shifted("Pure CO", 2, -2, " gas."),
        shifted("Age 65", 1, 4, "."),
    ]
    await add(empty, "a.pdf", pdf([lines]))
    text = (await empty.call("get_user_material", filename="a.pdf"))["text"]
    assert text.splitlines()[1:] == ["Up to 10⁻³ mol.", "Pure CO₂ gas.", "Age 65 ¹."]


def test_two_halves_of_a_table_side_by_side_are_not_one_row():
    text = "Metal | Ore | Metal | Ore\n-|-|-|-\nTin | cassiterite | Lead | galena"
    chunks = split_into_chunks("a", plain.read_pages("a", text))
    assert [each.text for each in chunks] == ["Metal: Tin | Ore: cassiterite", "Metal: Lead | Ore: galena"]


def test_credits_are_in_no_passage_but_a_section_on_references_is():
    text = "# References\nA reference is an alias, since 1985 or so.\nLee K.: C. Leeds 2019.\n© 2020 Lee"
    assert [chunk.text for chunk in split_into_chunks("a", plain.read_pages("a", text))] == [
        "A reference is an alias, since 1985 or so."
    ]


async def test_a_value_names_what_it_is_of(empty):
    made = await empty.call("flashcards", context="Brand\n\nDosage: 20 mg with breakfast each day.")
    assert [card["questionText"] for card in made["flashcards"]] == ["Brand: Dosage"]


@pytest.mark.both_databases
async def test_what_older_readers_stored_is_read_again(settings, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(plain, "visible_text", lambda text: text)
        async with in_process("study", settings) as student:
            await add(student, "a.md", notes())
            await student.call("save_flashcards", flashcards=[CARD])
    monkeypatch.setattr(store, "READERS", store.READERS + 1)
    async with in_process("study", settings) as student:
        with anyio.fail_after(30):
            while "wrong" in (await student.call("get_user_material", filename="a.md"))["text"]:
                await anyio.lowlevel.checkpoint()
        (card,) = (await student.call("due_cards"))["cards"]
    assert "gone" not in card["source"]


@pytest.mark.parametrize(
    ("path", "question", "said", "unsaid"),
    [
        (
            "cases/study/drug-table.pdf",
            "Jakie są działania niepożądane betamidu?",
            "niepożądane: zatrzymanie moczu; kołatanie serca",
            "Alfazyna",
        ),
        ("cases/study/superscripts.pdf", "Co to jest znamienna bakteriuria?", "10⁵", "203"),
        ("cases/study/long-table.md", "ferrytyna", "Noworodek: ", "Parametr"),
        (
            "study/lectures/en-data-quality.pptx",
            "What are errors of commission?",
            "inaccurate data",
            "Flickr",
        ),
        (
            "study/lectures/en-slides-with-figures.pdf",
            "biased sequence composition",
            "Biased sequence",
            "\ufffc",
        ),
    ],
)
async def test_other_peoples_files(empty, path, question, said, unsaid):
    await empty.call("add_material", path=str(shared_data(path)))
    answer = (await empty.invoke("ask", input=question))["answer"]
    assert said in answer
    assert unsaid not in answer
