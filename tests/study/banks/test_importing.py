"""Banks as their programs write them."""

import base64
import io
import json
import unicodedata
import zipfile

import genanki
import pytest
from PIL import Image

from tests.study.samples import MITRAL, bank, to_save
from tests.study.support import failure, imported, studying
from tests.support.filler import photo

GAP = "________"


async def questions_of(assistant):
    """By stem: the keys, the wrong options and the evidence."""
    paper = await assistant.invoke("draw_test", count=200)
    test = await assistant.invoke("get_result", id=paper["id"])
    return {
        each["data"]["question"]: (
            *(
                {one["option"] for one in each["data"]["answers"] if one["isCorrect"] is key}
                for key in (True, False)
            ),
            evidence,
        )
        for each, evidence in zip(test["questions"], test["evidence"], strict=True)
    }


async def cards_of(assistant):
    return {
        each["questionText"]: each["answerText"] for each in (await assistant.invoke("list_cards"))["cards"]
    }


def reasons(outcome):
    return {each["number"]: each["reason"] for each in outcome["skipped"]}


@pytest.mark.both_databases
async def test_a_wolfmed_bank_is_imported_once_and_each_skip_has_its_reason(empty, tmp_path):
    records = bank(
        {"Which are bones?": ["*Femur", "*Ulna", "Aorta"], "No key?": ["Yes", "No"], "Alone?": ["*Yes"]}
    )
    records += [*bank({"Which are bones?": ["*Tibia", "Liver"]}), records[0], 7]
    (path := tmp_path / "bank.json").write_text(json.dumps(records))
    first = await empty.call("import_questions", path=str(path))
    assert first["imported"] == 2
    assert reasons(first) == {
        2: "No answer is marked as right.",
        3: "It needs 2 to 10 options, and has 1.",
        5: "You have it already.",
        6: "It is no question and no card.",
    }
    second = await empty.call("import_questions", path=str(path))
    assert (second["imported"], second["already_had"], len(second["skipped"])) == (0, 3, 6)


async def test_several_keys_must_all_be_ticked(empty):
    await imported(empty, "bank.json", json.dumps(bank({"Which are bones?": ["*Femur", "*Ulna", "Aorta"]})))
    paper = await empty.call("draw_test")
    (question,) = paper["questions"]
    keys = [letter for letter, option in question["options"].items() if option != "Aorta"]
    assert question["multiple"]
    for answer, correct in ((keys[0], 0), ("ABC", 0), ("".join(keys), 1), (", ".join(reversed(keys)), 1)):
        assert (await empty.call("score_test", id=paper["id"], answers=[answer]))["correct"] == correct


GIFT = r"""// From the spring paper
$CATEGORY: $course$/top/Nursing/Vitals

::Q1::Where is the pulse taken? {
  =At the wrist#It lies on the radius.
  ~At the shin#No.
  ~%50%At the neck
}

::Q2::[html]<p>Which count is normal, per 10<sup>9</sup>/l?</p>{~%50%5 ~%50%7 ~%-100%70 ####From 4 to 10.}

The aorta is a vein.{F}

A ratio of 1\:2 is {~more =less} than 1.

Name the largest artery. {=aorta =the aorta}

How many valves? {#4:0}

Match them. {=Na -> sodium =K -> potassium}

Describe the heart. {}

Broken {=one ~two
"""


@pytest.mark.parametrize("text", [GIFT, "\ufeff" + GIFT.replace("\n", "\r\n")])
async def test_gift(empty, text):
    outcome = await imported(empty, "paper.txt", text)
    assert list(reasons(outcome)) == [9, 10]
    asked = await questions_of(empty)
    assert {stem: each[:2] for stem, each in asked.items()} == {
        "Where is the pulse taken?": ({"At the wrist"}, {"At the shin", "At the neck"}),
        "Which count is normal, per 10⁹/l?": ({"5", "7"}, {"70"}),
        "The aorta is a vein.": ({"false"}, {"true"}),
        f"A ratio of 1:2 is {GAP} than 1.": ({"less"}, {"more"}),
    }
    evidence = asked["Where is the pulse taken?"][2]
    assert (evidence["explanation"], evidence["category"]) == ("It lies on the radius.", "Nursing/Vitals")
    assert await cards_of(empty) == {
        "Name the largest artery.": "aorta / the aorta",
        "How many valves?": "4",
        "Match them.\nNa": "sodium",
        "Match them.\nK": "potassium",
    }


async def test_moodle_xml_with_a_picture(empty):
    xml = f"""<?xml version="1.0" encoding="UTF-8"?><quiz>
      <question type="multichoice"><shuffleanswers>0</shuffleanswers>
        <questiontext format="html">
          <text><![CDATA[<p>What is it?</p><img src="@@PLUGINFILE@@/a%20b.png">]]></text>
          <file name="a b.png" encoding="base64">{base64.b64encode(photo()).decode()}</file></questiontext>
        <generalfeedback><text>It is red.</text></generalfeedback>
        <answer fraction="0"><text>pH &lt; 7</text></answer><answer fraction="100"><text>Blood</text></answer>
      </question>
      <question type="multichoice">
        <questiontext format="html"><text>&lt;img src="gone.png"&gt;And it?</text></questiontext>
        <answer fraction="100"><text>Yes</text></answer>
        <answer fraction="0"><text>No</text></answer></question>
      <question type="essay"><questiontext><text>Discuss.</text></questiontext></question></quiz>"""
    outcome = await imported(empty, "quiz.xml", xml)
    assert "picture is not in the file" in reasons(outcome)[2]
    for _ in range(4):
        (question,) = (await empty.call("draw_test"))["questions"]
        assert question["options"] == {"A": "pH < 7", "B": "Blood"}
    shown = await empty.client.call_tool("get_picture", {"id": question["pictures"][0]})
    assert Image.open(io.BytesIO(base64.b64decode(shown.content[1].data))).size == (24, 32)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("set.txt", 'Aorta\t"Great" artery, the largest\nŻyła\tvein\n'),
        ("set.txt", 'Aorta - "Great" artery, the largest\n\nŻyła - vein'),
        ("set.txt", 'Aorta\t"""Great"" artery, the largest"\nŻyła\tvein\n'),
        ("set.csv", 'Aorta,"""Great"" artery, the largest"\nŻyła,vein\n'),
        (
            "set.csv",
            'sep=;\nMy cards;\nDefinicja;Pojęcie\n"""Great"" artery, the largest";Aorta\n;\nvein;Żyła\n',
        ),
        (
            "set.txt",
            "#separator:tab\n#html:true\n#tags column:3\n"
            "<b>Aorta</b>\t&quot;Great&quot; artery, the largest\ta\nŻyła\tvein\t",
        ),
    ],
)
async def test_rows_of_cards(empty, name, text):
    assert (await imported(empty, name, text))["skipped"] == []
    assert await cards_of(empty) == {"Aorta": '"Great" artery, the largest', "Żyła": "vein"}


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("Aorta,artery;Cava,vein;", {"Aorta": "artery", "Cava": "vein"}),
        (
            '"Shock"\tsigns:\n1. pallor\n2. thirst\n7. Cava?\tvein',
            {"Shock": "signs:\n1. pallor\n2. thirst", "7. Cava?": "vein"},
        ),
        ("Aorta\tartery; the largest", {"Aorta": "artery; the largest"}),
        (
            "Rights\tpatient\ndrug, dose\nroute, time\n"
            "Which is a vein?\nA. Aorta\nB. Cava\tB\nIt drains, slowly.",
            {
                "Rights": "patient\ndrug, dose\nroute, time",
                "Which is a vein?\nA. Aorta\nB. Cava": "B\nIt drains, slowly.",
            },
        ),
    ],
)
async def test_quizlets_cards_are_whole_however_they_fall_on_lines(empty, text, cards):
    assert (await imported(empty, "set.txt", text))["skipped"] == []
    assert await cards_of(empty) == cards


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('10<span style="vertical-align: super"><span>3</span></span> cells', "10³ cells"),
        ('<span style="text-decoration:line-through"><span>5</span>0</span> 4 g', "4 g"),
        ('50 <span style="font-family:Symbol">m</span>g in 5 mm', "50 μg in 5 mm"),
        ("<ol><li><p>Tin</p></li><li>Lead<li>Zinc</ol>", "1. Tin\n2. Lead\n3. Zinc"),
        (
            '<ol type="I" start="2"><li>Tin<ul><li>soft</li></ul></li><li>Lead</li></ol>',
            "II. Tin\nsoft\nIII. Lead",
        ),
        ("<table><tr><td>K</td><td>3</td><td>5</td></tr><tr><td>Na</td></tr></table>", "K | 3 | 5\nNa"),
    ],
)
async def test_html_says_what_it_shows(empty, html, text):
    await imported(empty, "notes.txt", f"#html:true\nFront\xa01\t{html}")
    assert list((await cards_of(empty)).values()) == [text]


async def test_where_one_may_be_ticked_either_of_two_keys_is_enough(empty):
    marks = {"Adrenaline": 100, "Atropine": 0, "Epinephrine": 100}
    answers = "".join(
        f'<answer fraction="{mark}"><text>{text}</text></answer>' for text, mark in marks.items()
    )
    question = f"<questiontext><text>Which?</text></questiontext><single>true</single>{answers}"
    await imported(empty, "quiz.xml", f'<quiz><question type="multichoice">{question}</question></quiz>')
    assert (await questions_of(empty))["Which?"][:2] == ({"Adrenaline / Epinephrine"}, {"Atropine"})


async def test_a_sheet_of_questions_never_guesses_the_key(empty):
    rows = [
        "Nr;Pytanie;A;B;C;Poprawna odpowiedź",
        "1;Litera?;x;y;z;B",
        "2;Dwie?;x;y;z;a, c",
        "3;Tekst?;x;y;;y",
    ]
    outcome = await imported(
        empty, "b.csv", "\n".join([*rows, "4;Ile?;2;3;4;2", "5;Brak?;x;y;;C"]).encode("cp1250")
    )
    assert [reason[:13] for reason in reasons(outcome).values()] == ["It is unclear"] * 2
    keys = {stem: each[0] for stem, each in (await questions_of(empty)).items()}
    assert keys == {"Litera?": {"y"}, "Dwie?": {"x", "z"}, "Tekst?": {"y"}}


@pytest.mark.parametrize(
    ("other_key", "key", "meant"),
    [("B", "A", "0"), ("Ulna", "A", "A"), ("Ulna", "A)", "0"), ("2", "A", None), ("Ulna", "AB", "AB")],
)
async def test_a_key_that_is_also_an_options_text_is_read_as_the_other_keys_are(empty, other_key, key, meant):
    rows = f"Question,A,B,C,Answer\nBone?,Aorta,Ulna,Cava,{other_key}\nGroup?,0,A,AB,{key}"
    await imported(empty, "b.csv", rows)
    keys = {stem: each[0] for stem, each in (await questions_of(empty)).items()}
    assert keys == {"Bone?": {"Ulna"}} | ({"Group?": {meant}} if meant else {})


@pytest.mark.parametrize("titles", ["D,Answer,A,Question,B", "Option 3,Key,Option 1,Question,Option 2"])
async def test_a_key_names_a_column_by_its_title_and_not_its_place(empty, titles):
    await imported(empty, "b.csv", f"{titles}\nlast,A,first,Which?,second")
    assert (await questions_of(empty))["Which?"][:2] == ({"first"}, {"second", "last"})


@pytest.mark.parametrize("legacy", [True, False])
async def test_a_package_that_anki_wrote(empty, tmp_path, legacy):
    from anki.collection import Collection, ExportAnkiPackageOptions

    collection = Collection(str(tmp_path / "mine.anki2"))
    picture = collection.media.write_data("left heart.png", photo())
    notes = [
        ("Basic (and reversed card)", "CO<sub>2</sub>", "carbon&nbsp;dioxide[sound:a.mp3]"),
        ("Basic (type in the answer)", "Largest artery?", "aorta"),
        ("Basic", f'<img src="{picture}">', "The left heart"),
        ("Cloze", "The {{c1::mitral::which?}} valve has {{c2::two}} cusps.", "Also bicuspid."),
    ]
    for note_type, *fields in notes:
        note = collection.new_note(collection.models.by_name(note_type))
        note.fields = fields
        collection.add_note(note, collection.decks.id("Anatomy::Heart"))
    options = ExportAnkiPackageOptions(with_media=True, legacy=legacy)
    collection.export_anki_package(out_path=str(path := tmp_path / "deck.apkg"), options=options, limit=None)
    collection.close()

    assert (await empty.call("import_questions", path=str(path)))["skipped"] == []
    assert await cards_of(empty) == {
        "CO₂": "carbon dioxide",
        "carbon dioxide": "CO₂",
        "Largest artery?": "aorta",
        "": "The left heart",
        f"The {GAP} (which?) valve has two cusps.": "The [mitral] valve has two cusps.\nAlso bicuspid.",
        f"The mitral valve has {GAP} cusps.": "The mitral valve has [two] cusps.\nAlso bicuspid.",
    }
    cards = (await empty.call("due_cards", category="Anatomy/Heart"))["cards"]
    assert {each["generated_by"] for each in cards} == {"imported"}
    (picture_id,) = [picture for each in cards for picture in each.get("pictures", [])]
    exported = await empty.invoke("export_result", format="anki")
    assert (await imported(empty, "ours.apkg", base64.b64decode(exported["content"])))["imported"] == 0
    await empty.invoke("delete_bank", name="deck.apkg")
    assert "NOT_FOUND" in await empty.refused("get_picture", id=picture_id)


async def test_a_picture_is_found_though_macos_took_its_name_apart(empty, tmp_path):
    note = genanki.Note(genanki.BASIC_MODEL, ['<img src="żółć.png">', "Bile"])
    (deck := genanki.Deck(1, "Liver")).add_note(note)
    (picture := tmp_path / unicodedata.normalize("NFD", "żółć.png")).write_bytes(photo())
    genanki.Package(deck, [picture]).write_to_file(path := tmp_path / "deck.apkg")
    assert (await empty.call("import_questions", path=str(path)))["skipped"] == []


async def test_ankis_text_is_filed_under_its_decks(empty):
    await imported(empty, "notes.txt", "#separator:tab \n#deck column:1 \nAnatomy::Heart\tAorta\tartery")
    (card,) = (await empty.call("list_cards"))["cards"]
    assert (card["category"], card["questionText"]) == ("Anatomy/Heart", "Aorta")


@pytest.mark.parametrize("kind", ["wolfmed", "gift", "moodle-xml", "html"])
async def test_an_exported_test_comes_back_the_same(empty, kind):
    written = {
        "Is pH <7,35 & {x} = ~y: 100%?": ["*[a] -> b", "*%50% of it", "c # d \\ e"],
        "Żółć?": ["*tak", "nie"],
    }
    await imported(empty, "bank.json", json.dumps(bank(written)))
    before = {stem: each[:2] for stem, each in (await questions_of(empty)).items()}
    file = await empty.invoke("export_result", format=kind)
    assert (await imported(empty, file["name"], base64.b64decode(file["content"])))["imported"] == 0
    await empty.invoke("delete_bank", name="bank.json")
    assert (await imported(empty, file["name"], base64.b64decode(file["content"])))["imported"] == 2
    assert {stem: each[:2] for stem, each in (await questions_of(empty)).items()} == before


@pytest.mark.parametrize("kind", ["wolfmed", "anki", "quizlet"])
async def test_exported_cards_come_back_the_same(desk, kind):
    made = await desk.call("flashcards", context="@fizjologia")
    before, file = await cards_of(desk), await desk.invoke("export_result", id=made["id"], format=kind)
    assert (await imported(desk, file["name"], base64.b64decode(file["content"])))["imported"] == 0
    await desk.invoke("delete_result", id=made["id"])
    await imported(desk, file["name"], base64.b64decode(file["content"]))
    assert await cards_of(desk) == before != {}


async def test_a_corrected_card_is_neither_replaced_nor_doubled_nor_deleted(empty):
    await imported(empty, "set.txt", "Aorta\tA vein\nUlna\tA bone")
    (card,) = (await empty.call("list_cards", search="aorta"))["cards"]
    await empty.call("edit_card", id=card["id"], questionText="The aorta", answerText="An artery")
    assert (await imported(empty, "set.txt", "Aorta\tA vein\nUlna\tA bone"))["imported"] == 0
    await empty.invoke("delete_bank", name="set.txt")
    assert await cards_of(empty) == {"The aorta": "An artery"}


async def test_a_card_that_was_saved_unchanged_is_still_its_banks(empty):
    await imported(empty, "set.txt", "Aorta\tAn artery")
    (card,) = (await empty.call("list_cards"))["cards"]
    await empty.call("edit_card", id=card["id"], answerText="An artery")
    await empty.invoke("delete_bank", name="downloads/set.txt")
    assert await cards_of(empty) == {}


async def test_an_import_gives_a_written_card_no_second_answer(empty):
    await empty.call("add_card", questionText="Aorta", answerText="An artery", category="set")
    outcome = await imported(empty, "set.txt", "Aorta\tA vein")
    assert reasons(outcome) == {1: "A card of yours asks this already, with another answer."}


@pytest.mark.both_databases
async def test_an_item_is_linked_to_its_passage_as_a_suggestion_also_when_that_comes_later(settings):
    written = {
        "Which valve lies between the left atrium and the left ventricle?": ["*The mitral", "The aortic"],
        "Which organ makes bile?": ["*The liver", "The spleen"],
    }
    async with studying(settings) as desk:
        await imported(desk, "bank.json", json.dumps(bank(written)))
        await desk.invoke("link_items")
        valve, bile = map((await questions_of(desk)).get, written)
        assert (valve[2]["file"], valve[2]["quote"], valve[2]["suggested"]) == ("heart.md", MITRAL, True)
        assert (bile[2]["file"], bile[2]["generated_by"]) == (None, "imported")
        await desk.call("add_material", title="liver", text="The liver is the organ that makes bile.")
        await desk.invoke("link_items")
        assert (await questions_of(desk))["Which organ makes bile?"][2]["file"] == "liver.md"


@pytest.mark.parametrize("last", ["Prawidłowe są odpowiedzi a i b", "Both 1 and 2", "Neither of those above"])
async def test_options_that_point_at_others_are_not_shuffled(empty, last):
    options = ["Femur", "Ulna", "Aorta", last]
    await imported(empty, "bank.json", json.dumps(bank({"Bones?": [*options[:3], f"*{last}"]})))
    for _ in range(5):
        assert list((await empty.call("draw_test"))["questions"][0]["options"].values()) == options


def archive(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        for name, content in members.items():
            package.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bank.json", '[{"data":\n', "JSON is broken at line 2"),
        ("bank.json", "[" * 100_000, "JSON is broken"),
        ("bank.json", "[]", "holds no question"),
        ("quiz.xml", "<quiz><question>", "XML is broken"),
        ("deck.apkg", archive(**{"collection.anki2": "no database"}), "no Anki package"),
        ("notes.txt", "The heart has four valves.\n", "It has no answer"),
        ("paper.pdf", "%PDF-1.4", "go among the materials"),
        ("paper.xlsx", archive(a="b"), "It is not a Wolfmed"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_what_is_no_bank_is_refused(empty, name, content, cause):
    assert cause in await failure(imported(empty, name, content))


async def test_an_assistant_may_write_several_keys_and_an_explanation(desk):
    question = to_save(1, explanation="It has two names.")
    question["answers"].append({"option": "Bicuspid", "isCorrect": True})
    assert "Exactly one" in await desk.refused("save_test", questions=[question])
    test = await desk.call("save_test", questions=[question | {"multiple": True}])
    (mark,) = (await desk.call("score_test", id=test["id"], answers=[""]))["marks"]
    assert (mark["explanation"], mark["right"].count(";")) == ("It has two names.", 1)
