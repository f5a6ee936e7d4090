"""Reading a user's file in a process of its own, which a bad file can hang or crash without harm."""

import math
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from steward.core.errors import StewardError
from steward.core.i18n.messages import _

T = TypeVar("T")

SHORT_TEXT = 500_000


class Caps(NamedTuple):
    seconds: float = 120
    memory_mb: int = 2_000

    def for_text(self, content: str | bytes) -> "Caps | None":
        """Text does not unpack, so a short one can do no harm."""
        return self if len(content) > SHORT_TEXT else None


async def run_capped(read: Callable[[], T], name: str, caps: Caps) -> T:
    """`read` is a `partial` of a module's function. The child imports that module, so keep it light."""
    from steward.core.tasks import in_abandonable_thread

    # -P keeps the working folder, which may be anybody's, off the import path.
    command = [sys.executable, "-P", "-m", __name__, str(math.ceil(caps.seconds)), str(caps.memory_mb)]
    # Not asyncio's own, since a start that it cancels halfway leaves the child unreaped.
    child = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )

    def outcome() -> T | StewardError:
        with child:
            try:
                answer, _errors = child.communicate(pickle.dumps(read), caps.seconds)
            except subprocess.TimeoutExpired:
                child.kill()
                return _too_slow(name, caps)
        return _stopped(name, caps) if child.returncode else pickle.loads(answer)

    try:
        result = await in_abandonable_thread(outcome)
    finally:
        child.kill()
    if isinstance(result, StewardError):
        raise result
    return result


def _too_slow(name: str, caps: Caps) -> StewardError:
    cause = _("{name} took over {seconds:g} s to parse.", name=name, seconds=caps.seconds)
    return StewardError("TIMEOUT", cause, _("Split it, or save it anew."))


def _stopped(name: str, caps: Caps) -> StewardError:
    cause = _(
        "{name} stopped the parser: it is broken, or needs over {megabytes} MB of memory.",
        name=name,
        megabytes=caps.memory_mb,
    )
    return StewardError("VALIDATION_ERROR", cause, _("Split it, or save it anew."))


def _child(seconds: int, memory_mb: int) -> None:
    read = pickle.load(sys.stdin.buffer)
    _cap(seconds, memory_mb)
    # Whatever a library prints must not end up in the answer.
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        result = read()
    except StewardError as error:
        result = error
    pickle.dump(result, answer)
    answer.flush()


def _cap(seconds: int, memory_mb: int) -> None:
    """The parent keeps the time. The cap on it here ends a child whose parent was killed."""
    if sys.platform != "win32":
        import resource

        caps = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_CPU: seconds + 1,
            resource.RLIMIT_AS: memory_mb * 10**6,
        }
        for limit, value in caps.items():
            # A cap that the system has set lower already cannot be raised, and must not cost the others.
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (value, value))


if __name__ == "__main__":
    _child(*map(int, sys.argv[1:]))
