"""Ping, put together."""

from functools import partial

from steward.core.calls.app import App
from steward.core.calls.runtime import Runtime
from steward.core.calls.worker import Worker
from steward.ping.jobs import delivery, maintenance, replies, watchdog
from steward.ping.operations import agent, devices, hooks, inbox, presence, queue, steering
from steward.ping.storage import counters, outbox, questions, sealing

LISTENERS_AT_ONCE = 1_000

INSTRUCTIONS = (
    "Ping reaches the person you work for when they are away from the screen. Use ping for a decision that "
    "only they can make, and with notify_only when long work ends. Put the question first, keep it short, "
    "and offer options. Only the status answered is an answer; silence is never approval. While a ping is "
    "pending, call wait_for_response and do not ask again."
)


def build() -> App:
    subjects = (agent, inbox, queue, presence, devices, hooks, steering)
    return App(
        "ping",
        "Ping",
        INSTRUCTIONS,
        [operation for subject in subjects for operation in subject.OPERATIONS],
        jobs={
            outbox.DELIVER: delivery.delivery_job,
            questions.MAINTENANCE: maintenance.maintenance_job,
            watchdog.JOB: watchdog.run_job,
        },
        background=_listen,
        on_error=counters.count_error,
    )


async def _listen(runtime: Runtime) -> None:
    seal = partial(sealing.seal_all, settings=runtime.settings)
    runtime.tasks.start_soon(runtime.catch_up_everyone, sealing.has_any_in_the_clear, seal)
    # Listeners run for hours, so they have a worker of their own and hold up no delivery.
    await Worker(runtime, {outbox.LISTEN: replies.listening_job}, at_once=LISTENERS_AT_ONCE).run()
