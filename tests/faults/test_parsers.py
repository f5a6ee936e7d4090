"""No input crashes a parser, and none makes it slow."""

import json
import re
import signal
import time
from contextlib import suppress

import pytest

from tests.faults.calling import outcome_of
from tests.faults.child import said_by
from tests.faults.parsers import HIT, NOTES, PARSERS, SHEETS, Parser, pumped, spoiled, spoiled_json
from tests.faults.scale import amount
from tests.grocery.records import hit_v2
from tests.support.filler import operations

SPOILED, PUMPED, THROUGH_OPERATIONS = amount(60, 4000), amount(4, 250), amount(6, 400)
LENGTH, WORTH_A_LOOK_SECONDS, CAP_SECONDS = 10_000, 0.04, 3
# Most slow patterns show on one of these, so they are never left to the draw.
PLAIN_RUNS = [("a", piece, "!") for piece in (*" \n1aA.,-(@/", "a ", "1 ")]


class OutOfTime(BaseException):
    pass


def cpu_seconds(parser, shape, length):
    """Processor time, which a busy machine does not stretch. It is cut off at the cap."""

    def stop(*_):
        raise OutOfTime

    start, piece, end = shape
    text = (start + piece * (length // len(piece)))[: max(length - len(end), 0)] + end
    signal.signal(signal.SIGVTALRM, stop)
    began = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, CAP_SECONDS)
        with suppress(parser.refuses_with):
            parser.parse(text)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except OutOfTime:
        return CAP_SECONDS
    return time.process_time() - began


def is_slow(parser, shape):
    """At its longest it reaches the cap, or else eight times the input takes over 24 times as long."""
    if parser.longest and parser.longest <= LENGTH:
        return cpu_seconds(parser, shape, parser.longest) >= CAP_SECONDS
    if (short := cpu_seconds(parser, shape, LENGTH)) < WORTH_A_LOOK_SECONDS:
        return False
    return cpu_seconds(parser, shape, 8 * LENGTH) >= min(max(24 * short, 1.5), CAP_SECONDS)


def fuzz(say, name, random):
    parser, crashes = PARSERS[name], {}
    for _ in range(SPOILED):
        text = spoiled(parser.sound, random)[: parser.longest]
        try:
            parser.parse(text)
        except parser.refuses_with:
            pass
        except Exception as error:
            crashes.setdefault(repr(error)[:60], text[:300])
    shapes = [*PLAIN_RUNS, *(pumped(parser.sound, random) for _ in range(PUMPED))]
    slow = [shape for shape in shapes if is_slow(parser, shape)]
    say((crashes, [(start[-30:], piece, end[:10]) for start, piece, end in slow]))


@pytest.mark.slow
@pytest.mark.parametrize("name", PARSERS)
def test_a_parser(name, random, report):
    [(crashes, slow)] = said_by(fuzz, name, random)
    assert (crashes, slow) == ({}, [])
    report(f"{SPOILED:,} spoiled inputs, {len(PLAIN_RUNS) + PUMPED} long repeats")


@pytest.mark.slow
def test_a_slow_pattern_would_be_found():
    assert said_by(_try_a_slow_pattern) == [True, False]


def _try_a_slow_pattern(say):
    for pattern in (r"\s+x$", r"^\s+x$"):
        say(is_slow(Parser(re.compile(pattern).search, []), ("", " ", "!")))


@pytest.mark.slow
@pytest.mark.parametrize("backend", amount(["sqlite"], ["sqlite", "postgresql"]))
async def test_what_the_parsers_make_can_be_stored_and_used(settings, random, report):
    async with operations(settings) as call:

        async def send(app, operation, **arguments):
            outcome = await outcome_of(call, app, operation, arguments)
            assert not outcome.startswith("SERVER_ERROR"), (operation, arguments)

        for _ in range(THROUGH_OPERATIONS):
            await send(
                "cellar", "import_wines", file={"name": "a", "content": spoiled(SHEETS, random).encode()}
            )
            hits = [spoiled_json(each, random) for each in (HIT, hit_v2(2, "Milk", {"74": 2.5}))] + [HIT]
            content = "\n".join(map(json.dumps, hits)).encode()
            await send("grocery", "clear_stores")
            await send("grocery", "load_store", storeNumber="74", file={"name": "a", "content": content})
            await send("grocery", "find_products", items=["milk"], storeNumber="74", cheapest=True)
            await send("grocery", "get_product", product_id="1", storeNumber="74")
            await send("study", "add_material", title="a", text=spoiled(NOTES, random))
            await send("study", "ask", input="@a /utworz /flashcards /podsumuj")
        for operation in ("cellar_stats", "drink_plan", "export_wines", "enrich_wine"):
            await send("cellar", operation)
    report(f"{THROUGH_OPERATIONS} each of imports, catalogues and materials")


EVENTS = [
    {
        "hook_event_name": "PermissionRequest",
        "tool_name": "Bash",
        "tool_input": {"command": "make", "timeout": 5},
    },
    {"hook_event_name": "Stop", "last_assistant_message": "Done.", "background_tasks": []},
    {
        "hook_event_name": "Notification",
        "notification_type": "idle_prompt",
        "title": "Hi",
        "message": "Waiting",
    },
    {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {}},
]


@pytest.mark.slow
def test_hook_input_never_fails_the_agent_and_allows_nothing(steward, random, report):
    steward.quickly("ping", "away")
    inputs = ["", "[" * 100_000, "\ufeff{}", "null", json.dumps(EVENTS[0] | {"session_id": "s"})]
    for _ in range(THROUGH_OPERATIONS):
        event = random.choice(EVENTS) | {"session_id": "s"}
        inputs.append(json.dumps(spoiled_json(event, random)))
    for text in inputs:
        done = steward.quickly("ping", "hook", "--wait", "0", input=text)
        assert (done.exit_code, done.stdout) == (0, ""), text[:300]
        assert "SERVER_ERROR" not in done.stderr
    assert json.loads(steward.quickly("ping", "history", "--json").stdout)["pings"]
    report(f"{len(inputs)} events")


def _are_slow(say, shapes):
    say([is_slow(PARSERS["import"], shape) for shape in shapes])


def test_long_runs_in_a_sheet_are_read_in_linear_time():
    shapes = [("Name,Grapes\nBarolo,", "3", "!"), ("Name,Vintage,", "(", "\nBarolo,2019")]
    assert said_by(_are_slow, shapes) == [[False, False]]


async def test_a_price_beyond_any_bottle_is_left_out(settings):
    async with operations(settings) as call:
        found = await call(
            "cellar", "identify_wine_from_description", description=f"6 Barolo for {'9' * 27} EUR"
        )
    assert "could not be read as a price" in str(found["assumptions"])
