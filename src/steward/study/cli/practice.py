"""Commands for practice."""

import math
import re

import click

from steward.core.text import counted
from steward.serving.terminal import Json, Terminal, note, say, table, with_terminal
from steward.study.cli.display import local_time, quoted

_RATINGS = {"1": "again", "2": "hard", "3": "good", "4": "easy"}


@click.command()
@click.option("--category", "-c", help="Only this category.")
@click.option("--limit", "-n", type=int, help="How many cards.  [default: 20]")
@click.option(
    "--which",
    type=click.Choice(["due", "today", "misses", "drill"]),
    help="Those of today's plan, those last missed, or any card.  [default: due]",
)
@click.option("--plan", help="The id of an exam, from `today --json`.")
@with_terminal("study")
async def review(
    terminal: Terminal, category: str | None, limit: int | None, which: str | None, plan: str | None
) -> None:
    """Review the flashcards that are due. With --json, only list them.

    Example: steward study review --category anatomy
    """
    due = await terminal.call("due_cards", category=category, limit=limit, which=which, plan=plan)
    if terminal.as_json:
        terminal.show(due, print)
        return
    for number, card in enumerate(due["cards"], 1):
        say(f"({number}/{len(due['cards'])}) {card['questionText']}")
        _mention_pictures(card)
        if _answer("Enter shows the answer, q stops") in ("q", None):
            break
        say(f"{card['answerText']}\n  {quoted(card['source'])}")
        choice = _answer(
            "1 again, 2 hard, 3 good, 4 easy, q stops", "|".join([*_RATINGS, *_RATINGS.values(), "q"])
        )
        if choice is None or choice == "q":
            break
        reviewed = await terminal.call(
            "review_card", id=card["id"], rating=_RATINGS.get(choice, choice), showing=card["showing"]
        )
        say(f"Next: {local_time(reviewed['due_at'])}\n")
    left = await terminal.call("due_cards", category=category, limit=1)
    if not left["total"]:
        say("There are no cards yet. Make some: steward study ask '@FILE /flashcards'")
    elif left["due"]:
        say(f"{counted(left['due'], 'card')} still due.")
    else:
        say(f"Nothing is due until {local_time(left['next_due_at'])}.")


@click.command()
@click.argument("id", required=False)
@click.option("--answers", help="The letters in order, such as BAD-C, where - skips one and A+C ticks two.")
@with_terminal("study")
async def test(terminal: Terminal, id: str | None, answers: str | None) -> int:
    """Take a saved test, the latest by default, and be scored.

    Example: steward study test
    """
    return await sit(terminal, await terminal.call("take_test", id=id), answers)


async def sit(terminal: Terminal, paper: Json, answers: str | None) -> int:
    if answers is None and terminal.as_json:
        terminal.show(paper, print)
        return 0
    given = re.findall(r"[^, ](?:\+[^, ])*", answers or "")
    if answers is None and paper.get("ends_at"):
        note(f"You have {counted(paper['minutes'], 'minute')}, until {local_time(paper['ends_at'])}.")
    for question in paper["questions"] if answers is None else []:
        say(f"\n{question['number']}. {question['question']}")
        for letter, option in question["options"].items():
            say(f"   {letter}. {option}")
        _mention_pictures(question)
        letters = "".join(question["options"]).lower()
        if question.get("multiple"):
            choice = _answer("Every right letter, or Enter to skip", f"[{letters}, +]*")
        else:
            choice = _answer("Your answer, or Enter to skip", f"[{letters}]?")
        if choice is None:
            note("The test was not finished, so it is not scored.")
            return 1
        given.append(choice)
    terminal.show(await terminal.call("score_test", id=paper["id"], answers=given), _show_score)
    return 0


def _show_score(score: Json) -> None:
    say(f"\n{score['correct']} of {score['total']} right ({score['percent']}%).")
    if score.get("is_late"):
        note(f"That took {counted(math.ceil(score['seconds'] / 60), 'minute')}, which is over the time.")
    for mark in score["marks"]:
        if "source" in mark:
            lines = (
                f"\nQuestion {mark['number']}: {mark['right']}",
                mark.get("explanation"),
                *mark.get("doubts", []),
                quoted(mark["source"]),
            )
            say("\n  ".join(filter(None, lines)))


def _mention_pictures(item: Json) -> None:
    if item.get("pictures") or item.get("answer_pictures"):
        note("This has a picture, which the pages of `steward serve` show.")


@click.command()
@click.option("--clear", is_flag=True, help="Forget your misses. Cards keep their schedules.")
@with_terminal("study")
async def weak(terminal: Terminal, clear: bool) -> None:
    """See your weak topics, with the pages to reread.

    Example: steward study weak
    """
    if clear:
        result = await terminal.call("clear_weak_topics")
        terminal.show(result, lambda _: say(f"Cleared {counted(result['cleared'], 'topic')}."))
    else:
        terminal.show(await terminal.call("weak_topics"), _show_weak)


def _show_weak(result: Json) -> None:
    rows = [
        (each["topic"], f"{each['missed']} of {each['answered']}", each["file"], each["pages"])
        for each in result["topics"]
    ]
    if rows:
        table(["Topic", "Missed", "File", "Reread pages"], rows)
    else:
        say("No weak topics. Take a test or review some cards to find them.")


def _answer(question: str, pattern: str = ".*") -> str | None:
    """None at the end of input."""
    while True:
        try:
            given: str = click.prompt(question, default="", show_default=False).strip().lower()
        except click.Abort:
            say()
            return None
        if re.fullmatch(pattern, given):
            return given


COMMANDS = [review, test, weak]
