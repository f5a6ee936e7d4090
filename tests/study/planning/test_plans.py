"""From a date to each day's work."""

import json
import random
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta

import pytest

from steward.core import clock
from steward.core.errors import StewardError
from steward.study.line import exam
from tests.study.samples import bank
from tests.study.support import failure, imported

START, EXAM = datetime(2031, 3, 1, 9, tzinfo=UTC), "2031-03-11"
ORGANS = "liver spleen kidney thyroid pancreas stomach bladder thymus larynx retina cochlea trachea".split()  # noqa: SIM905


@pytest.fixture
def on_day(monkeypatch):
    """`on_day(3)` is the morning three days after the plan was made. The clock goes on from there."""

    def move(day):
        shift = START + timedelta(days=day) - datetime.now(UTC)
        monkeypatch.setattr(clock, "now", lambda: datetime.now(UTC) + shift)

    move(0)
    return move


@pytest.fixture
async def student(on_day, empty):
    """Twelve sections, with three questions and a card on each, and two questions on nothing in the notes."""
    notes = (
        f"# {organ}\n\nThe {organ} has a {organ}ic lining. {'Draw it again and again. ' * 70}"
        for organ in ORGANS
    )
    await empty.call("add_material", title="organs", text="\n\n".join(notes), category="anatomy")
    asked = {f"Has the {organ} a lining ({n})?": [f"*{organ}ic", "none"] for organ in ORGANS for n in "xyz"}
    asked |= {f"Who founded Rome ({n})?": ["*Romulus", "none"] for n in "xy"}
    await imported(empty, "bank.json", json.dumps(bank(asked)))
    await imported(empty, "deck.txt", "\n".join(f"Lining of the {organ}\t{organ}ic" for organ in ORGANS))
    await empty.invoke("link_items")
    return empty


def answers(paper, is_right=lambda question: True):
    verdicts = [(each["options"], is_right(each["question"])) for each in paper["questions"]]
    return [
        next(each for each in options if (options[each] != "none") == right) for options, right in verdicts
    ]


async def do_the_day(student, is_right):
    today = await student.call("get_today")
    if today["read"]:
        await student.call("mark_read", ids=[each["id"] for each in today["read"]])
    while (left := await student.call("get_today"))["minutes_left"]:
        for card in (await student.call("due_cards", which="today"))["cards"]:
            rating = "easy" if is_right(card["questionText"]) else "again"
            reviewed = await student.call(
                "review_card", id=card["id"], rating=rating, showing=card["showing"]
            )
            assert reviewed["due_at"] < EXAM
        if left["questions"]:
            paper = await student.call("draw_test", kind="today")
            await student.call("score_test", id=paper["id"], answers=answers(paper, is_right))
    return today


@pytest.mark.parametrize("skipped", [(2, 3), (0, 6), (8, 9)])
async def test_a_student_who_skips_two_of_ten_days_meets_every_section_and_each_miss_again(
    student, on_day, skipped
):
    chance, tries, read = random.Random(1), defaultdict(list), []

    def is_right(question):
        tries[question].append(bool(tries[question]) or chance.random() > 0.3)
        return tries[question][-1]

    await student.call("plan_exam", date=EXAM, minutes=30, time_zone="Europe/Warsaw")
    for day in sorted(set(range(10)) - set(skipped)):
        on_day(day)
        today = await do_the_day(student, is_right)
        assert today["days_left"] == 10 - day
        assert 0 < today["minutes_left"] <= 30
        read += [each["heading"] for each in today["read"]]
    assert read == ORGANS
    assert len(tries) == 50
    missed = [outcomes for outcomes in tries.values() if not outcomes[0]]
    assert len(missed) > 5
    assert all(len(outcomes) > 1 for outcomes in missed)
    assert (await student.call("get_coverage"))["counts"] == {
        "unread": 0,
        "untested": 0,
        "weak": 0,
        "known": 13,
    }


async def test_a_day_ends_even_for_one_who_misses_everything_and_the_misses_come_back(student, on_day):
    await student.call("plan_exam", date=EXAM)
    first = await do_the_day(student, lambda question: False)
    on_day(1)
    second = await student.call("get_today")
    assert second["misses"] == first["cards"] + first["questions"] > 0
    assert second["coverage"]["weak"] >= len(first["read"])


async def test_too_little_time_is_said_and_kept_to(student):
    today = await student.call("plan_exam", date="2031-03-03", minutes=10)
    assert today["minutes_left"] <= 10
    assert "Not all of it fits" in today["notes"][0]


@pytest.mark.both_databases
async def test_no_review_falls_after_the_exam_that_needs_the_card(student):
    await student.call("add_card", questionText="Capital of Peru?", answerText="Lima", category="geography")
    for card in (await student.call("due_cards"))["cards"]:
        for _ in range(3):
            await student.call("review_card", id=card["id"], rating="easy")
    await student.call("plan_exam", date="2031-03-05", files=["organs.md"])
    late = [
        each["questionText"]
        for each in (await student.call("list_cards"))["cards"]
        if each["due_at"] >= "2031-03-05"
    ]
    assert late == ["Capital of Peru?"]


async def test_two_exams_keep_their_own_plans(student):
    await student.call("plan_exam", date=EXAM, files=["anatomy"], minutes=25)
    sooner = await student.call("plan_exam", date="2031-03-04", files=["bank.json"])
    moved = await student.call("plan_exam", date="2031-03-20", files=["@Anatomy"])
    today = await student.call("get_today")
    assert (today["id"], today["read"], today["cards"]) == (sooner["id"], [], 0)
    assert today["other_exams"] == [
        {"id": moved["id"], "title": "anatomy", "date": "2031-03-20", "minutes": 25}
    ]


async def test_what_was_read_stays_read_when_the_file_gains_a_page(student):
    section = (await student.call("plan_exam", date=EXAM))["read"][0]
    await student.call("mark_read", ids=[section["id"]])
    text = f"# Preface\n\n{'Welcome to the course. ' * 150}\n\n# liver\n\nThe liver has a liveric lining."
    await student.call("add_material", title="organs", text=text, category="anatomy")
    sections = (await student.call("get_coverage", files=["organs"]))["sections"]
    assert [(each["heading"], each["status"]) for each in sections[:2]] == [
        ("Preface", "unread"),
        ("liver", "untested"),
    ]


@pytest.mark.both_databases
async def test_a_mock_exam_is_spread_reshuffled_timed_and_remembered(student, later):
    papers = [await student.call("draw_test", files=["anatomy"], count=12, minutes=10) for _ in range(2)]
    for paper in papers:
        assert sorted(each["question"].split()[2] for each in paper["questions"]) == sorted(ORGANS)
    assert papers[0]["questions"] != papers[1]["questions"]
    later(minutes=11)
    paper = papers[0]
    score = await student.call(
        "score_test", id=paper["id"], answers=answers(paper, lambda stem: "liver" not in stem)
    )
    assert (score["correct"], score["is_late"], score["seconds"] // 60) == (11, True, 11)
    again = await student.call("draw_test", kind="misses")
    assert ["liver" in each["question"] for each in again["questions"]] == [True]
    await student.call("score_test", id=again["id"], answers=answers(again))
    assert "No question is left" in await student.refused("draw_test", kind="misses")
    history = {each["id"]: each["scores"] for each in (await student.call("list_history"))["results"]}
    assert [(each["correct"], each["total"]) for each in history[paper["id"]]] == [(11, 12)]


async def test_cards_can_be_drilled_when_none_is_due_and_a_showing_is_graded_once(student):
    cards = (await student.call("due_cards"))["cards"]
    for card in cards:
        await student.call(
            "review_card", id=card["id"], rating="again" if card is cards[3] else "easy", showing=0
        )
    assert "first grade stands" in await student.refused(
        "review_card", id=cards[0]["id"], rating="again", showing=0
    )
    listed = {
        which: (await student.call("due_cards", which=which))["cards"] for which in ("due", "drill", "misses")
    }
    assert {which: [each["id"] for each in found] for which, found in listed.items()} == {
        "due": [],
        "drill": [each["id"] for each in cards],
        "misses": [cards[3]["id"]],
    }


@pytest.mark.parametrize("written", ["11.03.2031", "next Friday", "2031-02-30"])
async def test_a_date_that_cannot_be_read_is_refused_with_the_format(student, written):
    assert "date: Give a date as YYYY-MM-DD" in await student.refused("plan_exam", date=written)


async def test_planuj(student):
    assert "No exam is planned" in await student.refused("ask", input="/planuj")
    planned = await student.call("ask", input="/planuj egzamin 11 marca, 45 minut dziennie @organs:1-2")
    today = planned["toolResults"]["planuj"]
    assert (today["date"], today["minutes"], planned["commands"]) == (EXAM, 45, ["planuj"])
    assert 0 < sum(today["coverage"].values()) < len(ORGANS)
    assert (await student.call("ask", input="/planuj"))["toolResults"]["planuj"] == today
    assert "1 to 730 days" in await failure(student.invoke("ask", input="/planuj 2031-03-01"))


@pytest.mark.parametrize(
    ("text", "day", "minutes"),
    [
        ("2031-03-11 45", "2031-03-11", 45),
        ("11.03.2031, 1,5 h", "2031-03-11", 90),
        ("5.01 30 min/dzień", "2032-01-05", 30),
        ("za 10 dni", "2031-03-11", None),
        ("exam in 2 weeks, 2 hours a day", "2031-03-15", 120),
        ("on October 3rd", "2031-10-03", None),
        ("3 października 2031 r.", "2031-10-03", None),
    ],
)
def test_the_words_after_planuj(text, day, minutes):
    assert exam.parse(text, START.date()) == (date.fromisoformat(day), minutes)


@pytest.mark.parametrize(
    "text", ["03/04/2031", "31.02", "45 min", "the day after tomorrow", "11.03 or 12.03"]
)
def test_an_unclear_date_is_not_guessed(text):
    with pytest.raises(StewardError, match="not clearly a date"):
        exam.parse(text, START.date())
