"""Asking from a shell script."""

from pathlib import Path
from typing import Any

import click

from steward.core.errors import StewardError
from steward.serving.terminal import Json, Terminal, note, say, with_terminal

NO_ANSWER, DECLINED, OTHER_ANSWER = 3, 4, 5
LONGEST_PAUSE_SECONDS = 30


async def answer_or_withdraw(terminal: Terminal, ping_id: str, seconds: float | None) -> Json:
    """Wait for a ping to close. If time is up or we must stop, withdraw it: nobody would read the answer."""
    import anyio

    state: Json = {}
    try:
        with anyio.move_on_after(seconds):
            state = await _closed(terminal, ping_id)
    finally:
        if not state:
            with anyio.CancelScope(shield=True):
                state = await terminal.call("cancel_ping", notification_id=ping_id)
    return state


async def _outcome(terminal: Terminal, ping_id: str, seconds: float | None) -> Json:
    """As `answer_or_withdraw`, but a script that is told to stop still learns how the ping ended."""
    from steward.core.tasks import until_terminated

    async with until_terminated():
        return await answer_or_withdraw(terminal, ping_id, seconds)
    return await terminal.call("wait_for_response", notification_id=ping_id, timeout_seconds=0)


async def _closed(terminal: Terminal, ping_id: str) -> Json:
    while True:
        state = await patiently(terminal, "wait_for_response", notification_id=ping_id)
        if state["status"] != "pending":
            return state


async def patiently(terminal: Terminal, operation: str, **arguments: Any) -> Json:
    """Call until the server is there. It may be restarting, and it keeps what is waited for."""
    import anyio

    from steward.core.locks import backoff

    back_off = backoff(1, LONGEST_PAUSE_SECONDS)
    while True:
        try:
            return await terminal.call(operation, **arguments)
        except StewardError as error:
            if error.code != "SERVICE_UNAVAILABLE":
                raise
        await anyio.sleep(next(back_off))


@click.command()
@click.argument("message")
@click.option("--option", "options", multiple=True, help="A choice to tap. Repeat it for each.")
@click.option("--title", help="A short heading.")
@click.option("--timeout", type=click.FloatRange(0, 7 * 24 * 3600), help="Give up after this many seconds.")
@click.option("--expect", metavar="TEXT", help="Succeed only on this answer, with no comment.")
@click.option(
    "--attach", type=click.Path(path_type=Path), help="A file to show with it, or a folder of them."
)
@click.option("--no-queue", is_flag=True, help="Do not take a queued answer.")
@with_terminal("ping")
async def ask(
    terminal: Terminal,
    message: str,
    options: tuple[str, ...],
    title: str | None,
    timeout: float | None,
    expect: str | None,
    attach: Path | None,
    no_queue: bool,
) -> int:
    """Ask a question, wait, and print the answer.

    Exit codes: 0 answered, 1 error, 3 no answer in time, 4 dismissed, 5 not the --expect answer.

    Example: steward ping ask "Deploy?" --option yes --option no --expect yes && ./deploy
    """
    state = await terminal.call(
        "ping",
        message=message,
        options=options,
        title=title,
        path=attach,
        wait=False,
        expires_in_seconds=timeout,
        use_queue=not no_queue,
    )
    if state["status"] == "pending":
        _show_deliveries([each for each in state["deliveries"] if each["status"] != "sent"])
        if state.get("kept_locally"):
            note("The server cannot be reached. The question is kept here, and goes once it is back.")
        else:
            note(f"Waiting. To answer here: steward ping answer {state['notification_id'][:4]} TEXT")
        state = await _outcome(terminal, state["notification_id"], timeout)
    terminal.show(state, _show_answer)
    if state["status"] != "answered":
        return DECLINED if state["status"] == "dismissed" else NO_ANSWER
    # A comment may be a condition, which a script cannot honour.
    is_expected = not expect or (expect.casefold() == state["response"].casefold() and not state["comment"])
    return 0 if is_expected else OTHER_ANSWER


@click.command()
@click.argument("message", default="This is a test. Does it reach you?")
@click.option(
    "--timeout", default=120, show_default=True, type=click.FloatRange(0, 3600), help="Seconds to wait."
)
@with_terminal("ping")
async def test(terminal: Terminal, message: str, timeout: float) -> int:
    """Send a real ping, show how each device took it, and wait for your tap. With --timeout 0, only send.

    Example: steward ping test "Hello from the laptop"
    """
    state = await terminal.call("try_devices", message=message, expires_in_seconds=timeout or None)
    _show_deliveries(state["deliveries"])
    if not any(delivery["status"] in ("sent", "silent", "held") for delivery in state["deliveries"]):
        await terminal.call("cancel_ping", notification_id=state["notification_id"])
        advice = "Mend what is named above." if state["deliveries"] else "Set one up: steward ping setup"
        raise StewardError("SERVICE_UNAVAILABLE", "The test reached no device.", advice)
    if timeout:
        note("It went out. Tap its button on your device.")
        state = await _outcome(terminal, state["notification_id"], timeout)
    outcome = (
        "It was tapped: the device works." if state["status"] == "answered" else "It was not tapped in time."
    )
    terminal.show(state, _show_answer if state["status"] == "answered" else lambda _: None)
    if timeout:
        note(outcome)
    return NO_ANSWER if timeout and state["status"] != "answered" else 0


def _show_deliveries(deliveries: list[Json]) -> None:
    for delivery in deliveries:
        note(f"{delivery['channel']}: {delivery['status']}. {delivery['detail'] or ''}".strip())


def _show_answer(state: Json) -> None:
    if state["status"] != "answered":
        note("The question was dismissed." if state["status"] == "dismissed" else "No answer came in time.")
    else:
        say(state["response"])
    if state["comment"]:
        note(f"Comment: {state['comment']}")


COMMANDS = [ask, test]
