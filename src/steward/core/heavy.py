"""Long computations in a thread, which must not keep other users' calls from the interpreter."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS_A_TURN = 0.00005
_USUAL_TURN = sys.getswitchinterval()
_running: set[object] = set()
_changing = threading.Lock()


@contextmanager
def giving_way() -> Iterator[None]:
    """A read lets go of the GIL a hundred times, and would wait 5 ms for it each time.

    Short turns cost a server a third of its rate, so they last only as long as such work does.
    """
    with _changing:
        _running.add(this := object())
        sys.setswitchinterval(SECONDS_A_TURN)
    try:
        yield
    finally:
        with _changing:
            _running.remove(this)
            if not _running:
                sys.setswitchinterval(_USUAL_TURN)
