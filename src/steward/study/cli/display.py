"""Results as a person at a terminal reads them."""

from datetime import datetime
from string import ascii_uppercase
from typing import Any

from steward.core.text import clip, counted
from steward.serving.terminal import Json, Terminal, note, say


async def every_page(terminal: Terminal, operation: str, field: str, **given: Any) -> Json:
    """The last page's result, with the `field` of all pages."""
    result = await terminal.call(operation, **given)
    while result["next_cursor"]:
        more = await terminal.call(operation, cursor=result["next_cursor"], **given)
        result = more | {field: result[field] + more[field]}
    return result


def citation(source: Json) -> str:
    if not source["file"]:
        return "the text you gave"
    label = source["page_label"]
    printed = f" (printed {label})" if label and label != str(source["page"]) else ""
    gone = f" (the {source['gone']} is no longer there)" if source.get("gone") else ""
    return f"{source['file']}, page {source['page']}{printed}{gone}"


def quoted(source: Json) -> str:
    if not source["quote"]:
        return ""
    doubt = "Found by search, and may not explain it: " if source.get("suggested") else ""
    return f"{doubt}{citation(source)}: “{clip(' '.join(source['quote'].split()), 300)}”"


def show_today(today: Json) -> None:
    say(f"{today['title']}: {counted(today['days_left'], 'day')} to the exam on {today['date']}.")
    for each in today["read"]:
        place = f"{each['file']}, p. {each['pages']}"
        say(f"  [{'x' if each['done'] else ' '}] {' · '.join(filter(None, (place, each['heading'])))}")
    which = f" --plan {today['id']}" if today["other_exams"] else ""
    if not all(each["done"] for each in today["read"]):
        say(f"When you have read them: steward study today --read{which}")
    if today["cards"]:
        say(f"{counted(today['cards'], 'card')}: steward study review --which today{which}")
    if today["questions"]:
        say(f"{counted(today['questions'], 'question')}: steward study draw today{which}")
    left = today["minutes_left"]
    say(f"About {counted(left, 'minute')} to go." if left else "That is all for today.")
    for remark in today["notes"]:
        note(remark)
    for exam in today["other_exams"]:
        say(f"Also {exam['title']}, on {exam['date']}: steward study today --plan {exam['id']}")


def local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"


def show_generated(report: Json, value: str | list[Json]) -> None:
    """A test is shown without its answers, so that it can still be taken."""
    say(f"/{report['command']}: {report['title']} (by {report['generated_by']})")
    if isinstance(value, str):
        say(value)
    for number, (item, evidence) in enumerate(
        zip([] if isinstance(value, str) else value, report["evidence"], strict=False), 1
    ):
        if "data" in item:
            say(f"{number}. {item['data']['question']}")
            for letter, answer in zip(ascii_uppercase, item["data"]["answers"], strict=False):
                say(f"   {letter}. {answer['option']}")
        else:
            say(f"{number}. {item['questionText']}\n   {item['answerText']}")
        if evidence["quote"]:
            say(f"   ({citation(evidence)})")
        for flag in evidence["flags"]:
            note(f"   Flaw: {flag}")
    if report.get("covers"):
        say(f"Covers: {report['covers']}")
    for remark in report["notes"]:
        note(remark)
    if report["id"] and report["command"] in ("utworz", "quiz"):
        note(f"Take it: steward study test {report['id']}")
    elif report["id"] and report["command"] == "flashcards":
        note("Review them: steward study review")
