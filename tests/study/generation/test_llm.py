import asyncio
import threading
from collections import Counter
from dataclasses import replace

import anyio
import pytest
from anyio import to_thread

from steward.core.ai import language_model, ocr
from steward.core.ai.language_model import Reply, estimate_tokens
from steward.core.calls.events import Text
from steward.core.storage.tables import limit_overrides
from tests.study.samples import MITRAL, key_of, scan, written
from tests.study.support import add, failure, studying
from tests.support.assistant import in_process
from tests.support.model import HANG, INPUT_TOKENS, NAMES, OUTPUT_TOKENS, scripted_model
from tests.support.needs import shared_data

SUMMARY = "The mitral valve lies between the left atrium and the left ventricle. " * 5


def questions(*numbers):
    return {"questions": [written(number) for number in numbers]}


@pytest.mark.parametrize("provider", NAMES)
async def test_an_answer_streams_cites_and_feeds_a_command(settings, provider):
    reply = "It lies between the left atrium and ventricle [1][9]."
    events = []
    with scripted_model(settings, reply, questions(1, 2, 3), provider=provider) as model:
        async with studying(model.settings) as desk:
            asked = await desk.invoke("ask", input="Where is the mitral valve? /quiz", listener=events.append)
            usage = (await desk.invoke("list_executions"))["usage"]
    pieces = [event.text for event in events if isinstance(event, Text)]
    assert len(pieces) > 1
    assert "".join(pieces) == reply
    assert asked["answer"] == "It lies between the left atrium and ventricle [1]."
    assert [source["quote"] for source in asked["sources"]] == [MITRAL]
    assert (len(asked["toolResults"]["quiz"]), asked["generated_by"]) == (3, NAMES[provider])
    assert usage == {"input_tokens": 2 * INPUT_TOKENS, "output_tokens": 2 * OUTPUT_TOKENS}


async def test_the_model_may_say_that_the_answer_is_not_there(settings):
    events = []
    with scripted_model(settings, "NO_ANSWER") as model:
        async with studying(model.settings) as desk:
            history = [{"role": "user", "content": f"message {number}"} for number in range(5)]
            line = "Kto odkrył, czym jest zastawka i osierdzie?"
            asked = await desk.invoke("ask", input=line, history=history, listener=events.append)
    assert (asked["found"], asked["sources"], events) == (False, [], [])
    assert "nie ma odpowiedzi" in asked["answer"]
    assert "in Polish" in model.prompts[0]
    assert [f"message {number}" in model.prompts[0] for number in range(5)] == [
        False,
        False,
        True,
        True,
        True,
    ]


async def test_a_failing_item_is_written_again(settings):
    first = {"questions": [written(1), written(2, quote="A sentence that I made up."), written(1)]}
    with scripted_model(settings, first, "not JSON", questions(4, 5)) as model:
        async with studying(model.settings) as desk:
            made = await desk.call("quiz", context="@heart")
    assert [key_of(each)[1] for each in made["questions"]] == ["Mitral 1", "Mitral 4", "Mitral 5"]
    assert len(made["rejected"]) == 2
    assert "not in the source" in model.prompts[-1]


@pytest.mark.parametrize(
    ("tool", "reply", "reason"),
    [
        ("podsumuj", " ", "unusable"),
        ("quiz", {"questions": [written(1, quote="A sentence that I made up.")]}, "not in the source"),
        ("tlumacz", 500, "refused the request"),
    ],
)
async def test_when_the_model_gives_nothing_nothing_stands_in_for_it(settings, tool, reply, reason):
    with scripted_model(settings, reply) as model:
        async with studying(model.settings) as desk:
            assert reason in await desk.refused(tool, context="@heart")
            assert (await desk.call("list_history"))["results"] == []
            assert (await desk.invoke("list_executions"))["executions"][0]["error"] == "SERVICE_UNAVAILABLE"


async def test_keys_that_the_model_always_puts_first_are_spread(settings):
    reply = questions(*range(40))
    reply["questions"].append(written(40, correct="Wszystkie wyżej wymienione"))
    with scripted_model(settings, reply) as model:
        async with studying(model.settings) as desk:
            made = await desk.invoke("utworz_test", context="@heart", questionCount=41)
    keys = [key_of(each) for each in made["questions"]]
    assert max(Counter(place for place, _ in keys).values()) / 41 <= 0.4
    assert keys[40] == (3, "Wszystkie wyżej wymienione")


async def test_a_request_has_a_time_limit(settings):
    with scripted_model(settings, HANG) as model:
        async with studying(model.settings.model_copy(update={"model_timeout_seconds": 0.2})) as desk:
            assert (await desk.refused("quiz", context="@heart")).startswith("TIMEOUT")
            assert (await desk.refused("ask", input="What is systole?")).startswith("TIMEOUT")


async def test_finished_items_outlive_a_later_failure(settings):
    with scripted_model(settings, questions(1, 2), 500) as model:
        async with studying(model.settings) as desk:
            made = await desk.call("utworz_test", context="@heart", questionCount=8)
    assert (len(made["questions"]), made["pending"]) == (2, False)
    assert "Stopped early" in made["notes"][0]


@pytest.mark.both_databases
async def test_a_long_job_goes_on_after_the_call_and_after_its_process(settings):
    stuck = threading.Event()

    def get_stuck(request):
        stuck.set()
        return HANG

    with scripted_model(settings, questions(1, 2), get_stuck, questions(3)) as model:
        patient = model.settings.model_copy(update={"model_timeout_seconds": 600})
        async with studying(patient) as desk:
            made = await desk.invoke("quiz", context="@heart", seconds=0)
            assert made["pending"]
            assert await to_thread.run_sync(stuck.wait, 120)
            assert len((await desk.invoke("get_result", id=made["id"], seconds=0))["questions"]) == 2
        async with in_process("study", patient) as next_day:
            made = await next_day.invoke("get_result", id=made["id"], seconds=120)
    assert ([key_of(each)[1] for each in made["questions"]], made["pending"]) == (
        ["Mitral 1", "Mitral 2", "Mitral 3"],
        False,
    )


@pytest.mark.parametrize(
    "line", ["/podsumuj", "/tlumacz", "/utworz 2", "Jak składać wzory matematyczne? /podsumuj"]
)
async def test_every_request_on_a_book_fits_a_small_context(settings, line):
    with scripted_model(
        settings, lambda request: questions() if "response_format" in request.json() else SUMMARY
    ) as model:
        async with in_process(
            "study", model.settings.model_copy(update={"model_context_tokens": 2048})
        ) as desk:
            await desk.call("add_material", path=str(shared_data("study/pdf/pl-textbook-lshort.pdf")))
            asked = await desk.invoke("ask", input=f"@pl-textbook-lshort.pdf {line}", seconds=170)
    assert len(model.requests) > 1
    for body in (request.json() for request in model.requests):
        sent = sum(estimate_tokens(message["content"]) for message in body["messages"])
        assert sent + (body.get("max_completion_tokens") or body["max_tokens"]) <= 2048
    if line == "/podsumuj":
        assert asked["reports"]["podsumuj"]["covers"].count(",") > 10
        assert "only a part" in asked["reports"]["podsumuj"]["notes"][0]


async def test_a_costly_request_warns_first_and_no_excerpt_passes_50_kb(settings):
    with scripted_model(settings, SUMMARY) as model:
        async with studying(model.settings.model_copy(update={"model_context_tokens": 1_000_000})) as desk:
            await add(
                desk,
                "book.txt",
                "\n\n".join(
                    f"Paragraph {number} tells of the heart. " * 30 for number in range(200)
                ).encode(),
            )
            assert "Repeat it with confirm" in await desk.refused("podsumuj", context="@book")
            assert model.requests == []
            made = await desk.call("podsumuj", context="@book", confirm=True)
            pages = (await desk.call("list_materials", category="general"))["materials"][0]["pages"]
    assert (made["covers"], made["notes"]) == (f"book.txt, pages 1-{pages}", [])
    assert 40_000 < max(len(request.body) for request in model.requests) < 50_000


async def test_a_summary_is_kept_within_its_length_and_a_translation_is_saved(settings):
    with scripted_model(settings, SUMMARY * 3, SUMMARY * 3, "Mitral valve") as model:
        async with studying(model.settings) as desk:
            summary = await desk.call("podsumuj", context="@heart")
            translation = await desk.call("tlumacz", context="Zastawka dwudzielna")
    assert 50 <= len(summary["summary"].split()) <= 100
    assert [each["quote"] for each in summary["evidence"]] == [MITRAL]
    assert translation["translation"] == "Mitral valve"
    assert "into English" in model.prompts[-1]


async def test_a_scan_costs_no_request(settings, monkeypatch):
    monkeypatch.setattr(ocr, "has_ocr", lambda: False)
    with scripted_model(settings, questions(1)) as model:
        async with studying(model.settings) as desk:
            await failure(add(desk, "scan.pdf", scan("Bile")))
            assert "OCR" in await desk.refused("ask", input="@scan.pdf /utworz")
    assert model.requests == []


@pytest.mark.both_databases
async def test_hourly_limits_hold_across_processes_and_spare_an_admin(settings, stranger, database, later):
    def reply(request):
        return questions(1) if "response_format" in request.json() else "Valve"

    test = {"context": "@heart", "questionCount": 1}
    with scripted_model(settings, reply) as model:
        async with (
            studying(model.settings, caller=stranger) as one,
            studying(model.settings, caller=stranger) as two,
        ):
            for desk in [one, two] * 5:
                await desk.call("utworz_test", **test)
            assert "limit of 10 tests an hour is reached. Try again in" in await one.refused(
                "utworz_test", **test
            )
            with database.as_user("stranger", write=True) as tx:
                tx.put(limit_overrides, name="study.commands", per_hour=1)
            await two.call("tlumacz", context="Zastawka")
            assert "limit of 1 commands" in await one.refused("tlumacz", context="Zastawka")
        async with studying(settings, caller=stranger) as by_rules:
            assert (await by_rules.call("utworz_test", **test))["questions"]
        async with studying(model.settings) as admin:
            with database.as_user("owner", write=True) as tx:
                tx.put(limit_overrides, name="study.utworz", per_hour=0)
            assert (await admin.call("utworz_test", **test))["questions"]
        later(hours=1)
        async with studying(model.settings, caller=stranger) as next_hour:
            assert (await next_hour.call("utworz_test", **test))["questions"]


async def test_a_cell_shows_its_answer_and_its_job_when_the_caller_leaves(settings):
    with scripted_model(settings, "On the left [1].", HANG) as model:
        async with studying(model.settings) as desk:
            loop = asyncio.get_running_loop()
            with anyio.CancelScope() as staying:

                def leave(event):
                    if "Generating" in getattr(event, "message", ""):
                        loop.call_soon_threadsafe(staying.cancel)  # A listener may be called in a thread.

                await desk.invoke("ask", input="Where is the mitral valve? /quiz", listener=leave)
            cell = await desk.invoke("get_cell", id="main")
    assert cell["response"]["answer"] == "On the left [1]."
    assert [result["pending"] for result in cell["results"]] == [True]


async def test_text_that_ran_into_the_token_limit_says_so(settings, monkeypatch):
    monkeypatch.setattr(
        language_model, "Reply", lambda *fields, **named: replace(Reply(*fields, **named), is_cut=True)
    )
    with scripted_model(settings, "It lies between the", "Leży między") as model:
        async with studying(model.settings) as desk:
            await desk.invoke("ask", input="Where is the mitral valve? /tlumacz pl")
            cell = await desk.invoke("get_cell", id="main")
    assert cell["response"]["answer"].endswith("cut short.")
    assert cell["results"][0]["notes"][0].endswith("cut short.")
