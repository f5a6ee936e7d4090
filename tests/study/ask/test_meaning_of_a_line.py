import pytest

from steward.study.scope import asks_for_an_overview


@pytest.mark.parametrize(
    "line", ["What is summation?", "Co to jest klucz główny?", "what is a file?", "Czym jest plik?"]
)
def test_a_question_is_no_request_for_a_summary(line):
    assert not asks_for_an_overview(line)


async def test_the_passage_that_search_ranks_first_is_shown_with_a_doubt(desk):
    asked = await desk.invoke("ask", input="Kindly remind a forgetful sophomore whereabouts tricuspid sits")
    assert asked["answer"].startswith("Your materials may not hold")
    assert "tricuspid" in asked["sources"][0]["quote"]
    assert not asked["found"]


async def test_text_after_the_command_is_what_is_translated(desk):
    asked = await desk.call("ask", input="/tlumacz Gdzie leży zastawka mitralna?")
    assert asked["toolResults"] == {"tlumacz": "Gdzie leży zastawka mitralna?"}


@pytest.mark.parametrize("line", ["/tlumacz", "@heart /tlumacz"])
async def test_a_failed_command_leaves_the_cell_as_it_was(desk, line):
    await desk.invoke("ask", input="Where is the mitral valve? /quiz")
    before = await desk.invoke("get_notebook")
    assert (await desk.invoke("ask", input=line))["errors"]["tlumacz"]["code"] == "MODEL_REQUIRED"
    assert await desk.invoke("get_notebook") == before
