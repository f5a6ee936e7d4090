import re
import uuid
from unittest.mock import Mock

import pytest
from mcp.types import PromptReference, ResourceTemplateReference

from steward.core.errors import StewardError
from steward.study.library import catalogue
from tests.study.samples import HEART, MITRAL, key_of
from tests.study.support import failure
from tests.support.needs import shared_data


async def test_an_answer_has_sources_and_the_assistant_gets_the_passages(desk):
    asked = await desk.call("ask", input="@heart.md where does the mitral valve lie?")
    assert (asked["question"], asked["resources"]) == ("where does the mitral valve lie?", ["heart.md"])
    assert asked["answer"].startswith(MITRAL)
    assert (
        asked["sources"][0].items() >= {"file": "heart.md", "page": 1, "quote": MITRAL, "number": 1}.items()
    )
    assert asked["generated_by"] == "rules"
    assert MITRAL in asked["passages"][0]["text"]
    assert "Write the answer yourself" in asked["instructions"]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("Which enzyme digests starch in saliva?", "do not seem"),
        ("Jaki lek na zawał podaje ratownik? /quiz", "nie ma"),
    ],
)
async def test_it_says_when_the_materials_do_not_hold_the_answer(desk, line, says):
    asked = await desk.call("ask", input=line)
    assert says in asked["answer"]
    assert (asked["found"], asked["sources"], asked["toolResults"]) == (False, [], {})
    assert list(asked["errors"]) == asked["commands"]


async def test_a_partial_match_is_offered_as_one(desk):
    asked = await desk.call("ask", input="How is the mitral valve repaired?")
    assert asked["answer"].startswith("Your materials may not hold the answer.")


async def test_a_subject_that_is_on_every_page_is_still_found(empty):
    pages = (f"Zastawka numer {number} zamyka ujście." for number in range(60))
    await empty.call("add_material", title="zastawki", text="\f".join(pages))
    assert (await empty.call("ask", input="Co robi zastawka?"))["found"]


async def test_every_command_runs_and_one_failure_loses_no_other(desk):
    asked = await desk.invoke("ask", input="@heart /utworz 4 + /tlumacz + /flashcards 2 + /quiz /podsumuj")
    assert [len(asked["toolResults"][name]) for name in ("utworz", "flashcards", "quiz")] == [4, 2, 3]
    assert asked["answer"] == asked["toolResults"]["podsumuj"]
    assert asked["errors"]["tlumacz"]["code"] == "MODEL_REQUIRED"
    assert all(source["quote"] in HEART for source in asked["sources"])
    assert len((await desk.call("list_history"))["results"]) == 4
    runs = (await desk.invoke("list_executions"))["executions"]
    assert {each["command"]: each["error"] for each in runs} == dict.fromkeys(asked["commands"]) | {
        "tlumacz": "MODEL_REQUIRED"
    }


@pytest.mark.both_databases
async def test_a_command_alone_works_on_the_cells_last_response(desk):
    assert "no earlier answer" in await desk.refused("ask", input="/quiz")
    first = await desk.call("ask", input="What is systole?")
    await desk.call("ask", input="Co to jest asystolia?", cell_id="other")
    for _ in range(2):
        asked = await desk.call("ask", input="/flashcards /tlumacz")
        assert {each["heading"] for each in asked["reports"]["flashcards"]["evidence"]} == {"Cardiac cycle"}
        assert asked["toolResults"]["tlumacz"] == first["answer"]


async def test_a_comparison_draws_on_each_file(desk):
    await desk.call(
        "add_material", title="veins", text="A venous valve stops blood from pooling in the legs."
    )
    asked = await desk.call("ask", input="@heart @veins compare the mitral valve and a venous valve")
    assert {each["file"] for each in asked["sources"]} == {"heart.md", "veins.md"}


async def test_a_follow_up_uses_the_messages_before_it_and_they_are_not_stored(desk, settings):
    history = [{"role": "user", "content": "In which phase do chambers relax, Quetzalcoatl?"}]
    asked = await desk.call("ask", input="And why?", history=history)
    assert asked["sources"][0]["heading"] == "Cardiac cycle"
    assert not any(b"Quetzalcoatl" in file.read_bytes() for file in settings.home.glob("steward.db*"))


async def test_a_question_is_in_wolfmeds_exact_shape(desk):
    made = await desk.call("utworz_test", context="@heart", questionCount=2, difficulty="hard")
    question = made["questions"][0]
    assert list(question) == ["id", "meta", "data", "createdAt", "updatedAt"]
    assert str(uuid.UUID(question["id"])) == made["evidence"][0]["id"]
    assert question["meta"] == {"course": "anatomy", "category": "cardiology"}
    assert list(question["data"]) == ["answers", "question"]
    assert list(question["data"]["answers"][0]) == ["option", "isCorrect"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}", question["createdAt"])
    assert question["updatedAt"] is None
    assert made["passages"]
    assert f'save_test with replaces="{made["id"]}"' in made["instructions"]
    given = await desk.call("utworz_test", context="@heart", course="nursing", category="exam")
    assert given["questions"][0]["meta"] == {"course": "nursing", "category": "exam"}


async def test_context_is_a_topic_or_the_text_itself(desk):
    on_a_topic = await desk.call("quiz", context="tachykardia")
    assert {each["heading"] for each in on_a_topic["evidence"]} == {"Zaburzenia rytmu"}
    on_a_text = await desk.call("quiz", context=HEART)
    assert {each["file"] for each in on_a_text["evidence"]} == {None}
    assert key_of(on_a_text["questions"][0])[1] in on_a_text["evidence"][0]["quote"]
    assert "clearly about 'photosynthesis'" in await desk.refused("quiz", context="photosynthesis")


async def test_translation_is_handed_to_an_assistant_and_otherwise_needs_a_model(desk):
    handed = await desk.call("tlumacz", context="zastawka dwudzielna")
    assert (handed["text"], handed["id"]) == ("zastawka dwudzielna", None)
    assert "into English" in handed["instructions"]
    assert (await failure(desk.invoke("tlumacz", context="zastawka"))).startswith("MODEL_REQUIRED")


async def test_a_book_is_cited_by_page_and_summarised_whole(empty):
    await empty.call("add_material", path=str(shared_data("study/pdf/pl-textbook-lshort.pdf")))
    asked = await empty.call(
        "ask", input="@pl-textbook-lshort.pdf Co oznacza pusty wiersz między wierszami tekstu?"
    )
    source = asked["sources"][0]
    assert (source["page"], source["page_label"]) == (21, "5")
    assert (
        source["quote"]
        in (await empty.call("get_user_material", filename=source["file"], pages="21"))["text"]
    )
    made = await empty.call("podsumuj", context="@pl-textbook-lshort.pdf")
    assert 50 <= len(made["summary"].split()) <= 100
    assert made["covers"] == "pl-textbook-lshort.pdf, pages 1-172"
    assert made["evidence"][0]["page"] < 60 < 110 < made["evidence"][-1]["page"]


@pytest.mark.slow
async def test_a_long_test_reaches_an_assistant_whole_in_pages(empty):
    await empty.call("add_material", path=str(shared_data("study/anatomy/chapters")), category="anatomy")
    page = await empty.call("utworz_test", context="@anatomy", questionCount=50)
    questions = page["questions"]
    while page.get("next_cursor"):
        page = await empty.call("get_result", id=page["id"], cursor=page["next_cursor"])
        questions += page["questions"]
    assert len({each["data"]["question"] for each in questions}) == 50


async def test_commands_are_prompts_and_materials_are_resources_with_completions(desk):
    client = desk.client
    assert {each.name for each in (await client.list_prompts()).prompts} == {
        "utworz",
        "podsumuj",
        "flashcards",
        "quiz",
        "tlumacz",
        "planuj",
    }
    prompt = await client.get_prompt("utworz", {"context": "@heart", "questionCount": "7"})
    assert all(
        part in prompt.messages[0].content.text
        for part in ("7 multiple-choice", "[heart.md, page 1]", MITRAL)
    )
    offered = await client.complete(
        PromptReference(name="quiz"), {"name": "context", "value": "@heart.md @ukl"}
    )
    assert offered.completion.values == ['@heart.md @"Układ krążenia.md"']

    uris = {each.name: each.uri for each in (await client.list_resources()).resources}
    assert "Tachykardia" in await desk.read(f"{uris['Układ krążenia.md']}?pages=1")
    template = ResourceTemplateReference(uri="study://materials/{filename}{?pages}")
    assert (await client.complete(template, {"name": "filename", "value": "he"})).completion.values == [
        "heart.md"
    ]


async def test_a_list_in_an_extract_stays_a_list(desk):
    answer = (await desk.invoke("ask", input="Co to jest asystolia?"))["answer"]
    assert "mięśnia sercowego\n- Ekstrasystolia" in answer


async def test_a_line_with_no_model_is_one_read_and_one_write(desk, monkeypatch):
    await desk.call("search_materials", query="mitral")  # Loads the index.
    transactions, loads = Mock(wraps=desk.service.runtime.as_user), Mock(wraps=catalogue.load)
    monkeypatch.setattr(desk.service.runtime, "as_user", transactions)
    monkeypatch.setattr(catalogue, "load", loads)
    asked = await desk.call("ask", input="@heart where does the mitral valve lie? /flashcards + /quiz")
    assert all(report["id"] for report in asked["reports"].values())
    assert (len(asked["reports"]), transactions.call_count, loads.call_count) == (2, 2, 1)


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("ask", {"input": "@haert"}),
        ("quiz", {"context": "@haert"}),
        ("get_user_material", {"filename": "haert"}),
        ("get_user_material", {"filename": "heart", "pages": "9"}),
        ("search_materials", {"query": "valve", "files": ["haert"]}),
        ("add_material", {"title": "a", "text": " - "}),
    ],
)
async def test_a_refusal_names_the_argument_at_fault(desk, operation, arguments):
    with pytest.raises(StewardError) as raised:
        await desk.invoke(operation, **arguments)
    assert raised.value.field == list(arguments)[-1]
