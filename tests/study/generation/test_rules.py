"""Items made with no model: only from what an author marked."""

import io

import docx
import pptx
import pytest

from tests.study.samples import key_of


async def questions_on(assistant, text, count=20):
    made = await assistant.invoke("utworz_test", context=text, questionCount=count)
    assert made["generated_by"] == "rules"
    return {
        key_of(each)[1]: (each["data"]["question"], {answer["option"] for answer in each["data"]["answers"]})
        for each in made["questions"]
    }


async def cards_on(assistant, text):
    made = await assistant.invoke("flashcards", context=text)
    return {each["questionText"]: each["answerText"] for each in made["flashcards"]}


async def test_wrong_answers_are_of_the_same_kind(desk):
    english, polish = await questions_on(desk, "@heart"), await questions_on(desk, "@fizjologia")
    assert english["mitral valve"] == (
        "The ________ is the valve that lies between the left atrium and the left ventricle.",
        {"mitral valve", "tricuspid valve", "aortic valve", "pulmonary valve"},
    )
    assert polish["asystolia"] == (
        "Które pojęcie oznacza „całkowity brak czynności elektrycznej mięśnia sercowego”?",
        {"asystolia", "tachykardia", "bradykardia", "ekstrasystolia"},
    )
    assert polish["Osierdzie"][1] == {"Osierdzie", "Wsierdzie", "Śródsierdzie"}


@pytest.mark.parametrize(
    ("text", "front", "back"),
    [
        ("Ortopnoe – duszność w pozycji leżącej.", "Ortopnoe", "duszność w pozycji leżącej"),
        ("Żółć – wydzielina wątroby emulgująca tłuszcze.", "Żółć", "wydzielina wątroby emulgująca tłuszcze"),
        ("# Uses of sleep\n\n* **Repair**: muscle grows back", "Uses of sleep: Repair", "muscle grows back"),
        ("# Glossary\n\nMoraine\n: rubble left by a glacier", "Moraine", "rubble left by a glacier"),
        ("# Acid rain\n\nRain that carries sulphur oxides.", "Acid rain", "Rain that carries sulphur oxides"),
        ("**Apnoea** &mdash; breathing stops for &gt;10 s.", "Apnoea", "breathing stops for >10 s"),
        ("**Saline solution** (NS): salt in sterile water.", "Saline solution (NS)", "salt in sterile water"),
        ("# Kalvex\n\nDose: 40 mg a day.", "Kalvex: Dose", "40 mg a day"),
        ("**Bolus** – fluid given as 2*weight*0.1 litres.", "Bolus", "fluid given as 2*weight*0.1 litres"),
        (
            "The **cortex** filters blood under steady pressure.",
            "The ________ filters blood under steady pressure.",
            "cortex",
        ),
    ],
)
async def test_what_an_author_marked_becomes_a_card_that_stands_alone(empty, text, front, back):
    assert await cards_on(empty, text) == {front: back}


async def test_a_row_is_asked_about_by_its_subject_and_column(empty):
    rows = ["No | Drug | Risk", "-|-|-", "1 | Kalvex | dry cough", "2 | Morbin | gout, rash"]
    rows += ["3 | Tessal | rash", "4 | Ulmex | deafness", "5 | Varon | ulcers", "6 | Varon | fever"]
    asked = await questions_on(empty, "# Pills\n\n" + "\n".join(rows))
    assert asked["rash"] == ("Pills: Tessal — Risk?", {"rash", "dry cough", "deafness"})
    assert not any("Varon" in stem for stem, _ in asked.values())


@pytest.mark.parametrize(
    ("rows", "cards"),
    [
        (
            ["Class | Risk", "Opioids | itching", " | see below", "Statins | myalgia"],
            {"Statins — Risk?": "myalgia"},
        ),
        (["Class | Drug | Risk", "Opioids | Kalvex | itching", " | Morbin | "], {}),
        ([" | ", "Opioid | pain killer from poppy sap", " | slows breathing and bowel"], {}),
    ],
)
async def test_rows_under_one_merged_cell_give_no_card_with_two_right_answers(empty, rows, cards):
    titles, *below = (f"| {row} |" for row in rows)
    assert await cards_on(empty, "\n".join([titles, "|-|-|", *below])) == cards


async def test_a_label_under_many_headings_says_something_of_each(empty):
    text = "# Gout\n\nSigns: a hot, swollen toe\n\n# Scurvy\n\nSigns: bleeding gums"
    assert await cards_on(empty, text) == {
        "Gout: Signs": "a hot, swollen toe",
        "Scurvy: Signs": "bleeding gums",
    }


async def test_a_file_of_headwords_is_a_glossary(empty):
    meanings = {
        "Moraine": "Rubble left behind by ice",
        "Esker": "Winding ridge of meltwater gravel",
        "Cirque": "Steep hollow at a valley's head",
        "Drumlin": "Oval hill of packed till",
        "Tarn": "Small lake high in mountains",
    }
    sections = [f"## {term}\n{meaning}. Seen in Norway." for term, meaning in meanings.items()]
    assert await cards_on(empty, "\n\n".join(sections)) == meanings
    assert await cards_on(empty, sections[0]) == {}


@pytest.mark.both_databases
@pytest.mark.parametrize("ending", ["docx", "pptx"])
async def test_bold_counts_in_word_and_on_slides(empty, ending):
    if ending == "docx":
        paragraph = (document := docx.Document()).add_paragraph()
    else:
        slide = (document := pptx.Presentation()).slides.add_slide(document.slide_layouts[1])
        paragraph = slide.placeholders[1].text_frame.paragraphs[0]
    for text in ("The ", "medulla", " concentrates urine along deep loops."):
        (run := paragraph.add_run()).text = text
        run.font.bold = text == "medulla"
    document.save(file := io.BytesIO())
    await empty.invoke("add_material", files=[{"name": f"kidney.{ending}", "content": file.getvalue()}])
    assert await cards_on(empty, "@kidney") == {
        "The ________ concentrates urine along deep loops.": "medulla"
    }


@pytest.mark.parametrize(
    "text",
    [
        "It is a hormone that lowers the sugar in blood.",
        "This process is called diffusion.",
        "The result is a rise in the pressure of the blood.",
        "Gout is a common cause of sudden joint pain.",
        "Below is a list of signs that need urgent care.",
        "# Worked example\n\n| Patient | Weight |\n|-|-|\n| Alice | 61 kg |",
        "| Acute signs | Chronic signs |\n|-|-|\n| Fever | Weight loss |",
        "Wounds must **never** be closed over dirt.",
        "Tablets are sometimes crushed by nurses who feed through a tube.",
        "Wątroba dorosłego człowieka waży ponad 1500 g.",
        "W 1928 roku Fleming odkrył penicylinę.",
        "Zadanie to wykonano bez żadnych strat własnych.",
        "Pomaga to niestety tylko przy łagodnych objawach choroby.",
        "Sprzyja to zakażeń dróg moczowych nawrotom, dlatego pijemy.",
        "Uwaga: egzamin odbędzie się w dużej sali wykładowej.",
        "- **Homework**: read three papers before class\n- **Note**: bring coloured pens along",
        "\n\n".join(f"# Part {name}\n\nAda Lis – draft 3 of the spring notes" for name in "XYZ"),
    ],
)
async def test_nothing_is_better_than_something_silly(empty, text):
    made = await empty.invoke("flashcards", context=text)
    assert (made["flashcards"], made["id"]) == ([], None)
    assert "found 0 of 10" in made["notes"][-1]


VALVES = (
    "The mitral valve is the valve that lies on the left side, below an atrium. "
    "The bicuspid valve is the valve that has two leaflets of unequal size. "
    "The aortic valve is the valve that guards the exit toward the body. "
    "The pulmonary valve is the valve that opens toward both lungs. "
)


@pytest.mark.parametrize(
    "remark", ["Doctors listen to the mitral (bicuspid) valve.", "The mitral valve is a bicuspid valve."]
)
async def test_a_synonym_or_a_wider_term_is_never_a_wrong_answer(desk, remark):
    plain, remarked = [(await questions_on(desk, VALVES + last))["mitral valve"][1] for last in ("", remark)]
    assert plain - remarked == {"bicuspid valve"}


@pytest.mark.parametrize("valve", ["mitral valve", "aortic valve"])
async def test_the_term_that_was_asked_about_comes_first(desk, valve):
    assert list(await questions_on(desk, f"@heart {valve}", 1)) == [valve]


async def test_asking_again_brings_other_questions(desk):
    first, second = [await questions_on(desk, "@heart", 2) for _ in range(2)]
    assert len(first | second) == 4


async def test_a_summary_keeps_a_figure_with_its_sentence_and_a_meaning_with_its_term(empty):
    text = "# Acid rain\n\nRain that carries sulphur oxides.\n\n"
    text += "Lakes recover in max. 6 years. Stir 5 min. 3 follow."
    made = await empty.invoke("podsumuj", context=text)
    assert made["summary"].startswith("Acid rain: Rain that carries")
    assert [each["quote"] for each in made["evidence"]][1:3] == [
        "Lakes recover in max. 6 years.",
        "Stir 5 min.",
    ]
