from functools import partial

import pytest

from steward.core.errors import StewardError
from steward.core.tasks import task_group
from tests.study.samples import MITRAL, key_of
from tests.study.support import failure
from tests.support.assistant import in_process

pytestmark = pytest.mark.both_databases


async def test_a_test_is_scored_and_shows_what_to_reread_until_it_is_learnt(desk):
    made = await desk.call("utworz_test", context="@heart", questionCount=3)
    paper = await desk.call("take_test")
    assert "isCorrect" not in str(paper)
    right = ["ABCD"[key_of(each)[0]] for each in made["questions"]]
    assert "has 3 questions" in await desk.refused("score_test", id=paper["id"], answers=right[:2])
    assert "no option" in await desk.refused("score_test", id=paper["id"], answers=["", "", "Z"])
    assert (await desk.call("weak_topics"))["topics"] == []

    answers = ["", right[1].lower(), key_of(made["questions"][2])[1]]
    score = await desk.call("score_test", id=paper["id"], answers=answers)
    assert (score["correct"], score["total"], score["percent"]) == (2, 3, 67)
    assert score["marks"][0]["source"]["quote"] == made["evidence"][0]["quote"]
    (weak,) = (await desk.call("weak_topics"))["topics"]
    assert (weak["topic"], weak["file"], weak["pages"], weak["missed"]) == ("Valves", "heart.md", "1", 1)

    for _ in range(2):
        await desk.call("score_test", id=paper["id"], answers=right)
    assert (await desk.call("weak_topics"))["topics"] == []


async def test_cards_come_back_sooner_the_worse_they_went(desk, later):
    missed, known = (await desk.call("flashcards", context="@fizjologia", cardCount=2))["flashcards"]
    await desk.call("review_card", id=missed["id"], rating="again")
    first = await desk.call("review_card", id=known["id"], rating="easy", request_id="once")
    assert await desk.call("review_card", id=known["id"], rating="easy", request_id="once") == first
    assert (await desk.call("due_cards"))["due"] == 0
    later(hours=1)
    assert [card["id"] for card in (await desk.call("due_cards", category="Fizjologia"))["cards"]] == [
        missed["id"]
    ]
    later(days=60)
    assert (await desk.call("due_cards"))["due"] == 2


async def test_saving_a_card_again_corrects_it_and_keeps_its_schedule(desk):
    card = {"questionText": "Where is the mitral valve?", "answerText": "Right", "quote": MITRAL}
    first = await desk.call("save_flashcards", flashcards=[card])
    await desk.call("review_card", id=first["flashcards"][0]["id"], rating="easy")
    second = await desk.call("save_flashcards", flashcards=[card | {"answerText": "Left"}])
    assert (await desk.call("get_result", id=first["id"]))["flashcards"] == second["flashcards"]
    for result, left in ((first, 1), (second, 0)):
        await desk.invoke("delete_result", id=result["id"])
        due = await desk.call("due_cards")
        assert (due["due"], due["total"]) == (0, left)


async def test_a_cell_keeps_only_its_last_response(desk):
    cell = await desk.invoke("save_cell", content="draft")
    await desk.call("ask", input="What is systole?", cell_id=cell["id"])
    asked = await desk.call("ask", input="@heart mitral valve /quiz", cell_id=cell["id"])
    notebook = await desk.invoke("get_notebook")
    saved = notebook["cells"][cell["id"]]
    assert list(saved) == ["id", "type", "content", "response", "resources", "createdAt", "updatedAt"]
    assert (saved["type"], saved["content"], saved["resources"]) == (
        "rag",
        "@heart mitral valve /quiz",
        ["heart.md"],
    )
    assert saved["response"]["sources"] == ["heart.md, p. 1"]
    assert saved["response"]["toolResults"] == asked["toolResults"]
    assert "What is systole" not in str(notebook)


async def test_two_tabs_lose_nothing(empty, settings):
    async with in_process("study", settings) as other_tab, task_group() as saving:
        for number, tab in enumerate([empty, other_tab] * 5):
            saving.start_soon(partial(tab.invoke, "save_cell", id=str(number), content=str(number)))
    notebook = await empty.invoke("get_notebook")
    assert {name: cell["content"] for name, cell in notebook["cells"].items()} == {
        name: name for name in "0123456789"
    }
    first, second, *rest, last = notebook["order"]
    await empty.invoke("delete_cell", id=second)
    assert (await empty.invoke("move_cell", id=last, position=1))["order"] == [first, last, *rest]
    assert (await failure(empty.invoke("move_cell", id=second, position=0))).startswith("NOT_FOUND")


@pytest.mark.both_databases
async def test_of_corrections_to_one_side_at_one_instant_only_one_is_saved(empty):
    card = await empty.call("add_card", questionText="Filters blood?", answerText="The liver")
    saved, refused = [], []

    async def correct(answer):
        try:
            await empty.invoke("save_card", id=card["id"], answerText=answer, shown_answerText="The liver")
            saved.append(answer)
        except StewardError as error:
            refused.append((error.code, error.field))

    async with task_group() as tabs:
        for answer in ("The spleen", "The kidney", "The lung"):
            tabs.start_soon(correct, answer)
    assert refused == [("CONFLICT", "answerText")] * 2
    assert [each["answerText"] for each in (await empty.call("list_cards"))["cards"]] == saved
