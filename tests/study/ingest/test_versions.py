"""What was made from a material outlives its versions and its namesakes."""

import pytest

from steward.core.errors import StewardError
from steward.core.tasks import task_group
from tests.study.samples import pdf
from tests.study.support import add, failure

SPLEEN = "The spleen filters old red cells out of the blood."
CARD = {"questionText": "What filters old red cells?", "answerText": "The spleen", "quote": SPLEEN}


@pytest.fixture
async def saved(empty):
    await add(empty, "blood.pdf", pdf([[SPLEEN]]), category="anatomy")
    saved = await empty.call("save_flashcards", flashcards=[CARD])
    await empty.call("ask", input="What does the spleen filter?")
    return saved


async def places(student, saved):
    (evidence,) = (await student.call("get_result", id=saved["id"]))["evidence"]
    (card,) = (await student.call("due_cards"))["cards"]
    (citation,) = (await student.invoke("get_cell", id="main"))["response"]["citations"]
    return {(each["file"], each["page"], each.get("gone")) for each in (evidence, card["source"], citation)}


@pytest.mark.both_databases
async def test_a_citation_follows_its_quote_and_says_what_is_gone(empty, saved):
    await add(empty, "blood.pdf", pdf([["A new title page."], [SPLEEN]]), category="anatomy")
    await add(empty, "blood.pdf", pdf([["Another course altogether."]]), category="clinic")
    assert await places(empty, saved) == {("anatomy/blood.pdf", 2, None)}
    assert (await empty.invoke("get_page", filename="blood.pdf", category="anatomy", quote=SPLEEN))[
        "page"
    ] == 2
    assert (await empty.call("ask", input="/podsumuj"))["toolResults"]["podsumuj"] == SPLEEN

    await add(empty, "blood.pdf", pdf([["All of it is new."]]), category="anatomy")
    assert {gone for *_, gone in await places(empty, saved)} == {"quote"}
    await empty.call("delete_material", filename="anatomy/blood.pdf")
    assert {gone for *_, gone in await places(empty, saved)} == {"file"}


async def test_a_gap_follows_its_page_and_can_be_cleared(empty, saved):
    await empty.call("review_card", id=saved["flashcards"][0]["id"], rating="again")
    await add(empty, "blood.pdf", pdf([["A new title page."], [SPLEEN]]), category="anatomy")
    (topic,) = (await empty.call("weak_topics"))["topics"]
    assert topic["pages"] == "2"
    assert await empty.invoke("clear_weak_topics", id="another") == {"cleared": 0}
    assert await empty.invoke("clear_weak_topics", id=topic["id"]) == {"cleared": 1}
    assert (await empty.call("weak_topics"))["topics"] == []


async def test_a_corrected_card_is_neither_overwritten_nor_doubled(empty, saved):
    mine = {"questionText": "Which organ removes old red cells?", "answerText": "Spleen (lien)"}
    await empty.invoke("edit_card", id=saved["flashcards"][0]["id"], **mine)
    for front in (CARD["questionText"], mine["questionText"]):
        again = await empty.call("save_flashcards", flashcards=[CARD | {"questionText": front}])
        assert "you corrected" in again["notes"][0]
        (card,) = (await empty.call("due_cards"))["cards"]
        assert card.items() >= mine.items()


async def test_a_name_in_use_can_be_refused(desk):
    notes = {"title": "heart", "text": "Other notes.", "category": "anatomy/cardiology"}
    assert (await failure(desk.invoke("add_material", **notes, replace=False))).startswith("CONFLICT")
    assert "mitral" in (await desk.call("get_user_material", filename="heart"))["text"]


@pytest.mark.both_databases
async def test_of_notes_pasted_under_one_title_at_one_instant_none_replaces_another(empty):
    outcomes = {}

    async def paste(text):
        try:
            added = await empty.invoke("add_material", title="a", text=text, replace=False)
            outcomes[added["files"][0]["status"]] = text
        except StewardError as error:
            outcomes[error.code] = error.field

    async with task_group() as tabs:
        for text in (SPLEEN, "The liver makes bile."):
            tabs.start_soon(paste, text)
    kept = (await empty.call("get_user_material", filename="a"))["text"].removeprefix("[page 1]\n")
    assert outcomes == {"added": kept, "CONFLICT": "title"}
