"""What a client talks to until the real server is needed. It imports only the standard library.

It knows no protocol. It repeats what the real server once replied to the very same request, under the
same code and settings, and hands over at anything else.
"""

import json
import os
import select
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

Message = dict[str, Any]

REPEATABLE = {"tools/list", "prompts/list", "resources/list", "resources/templates/list", "ping"}
GREETINGS = {"initialize", "server/discover"}
MOST_REPLIES = 40
LONGEST_REQUEST = 20_000
SECONDS_TO_THE_FIRST_LOOK, SECONDS_BETWEEN_LOOKS = 1, 5
SECONDS_TO_TAKE_WORK_UP = 8


class Signs(NamedTuple):
    """Where the real server tells the front to look."""

    folder: str
    database: str
    work_query: str | None
    """It gives a row if background work is due."""
    work_files: str | None
    """A pattern of files in the folder, which also mean work."""
    resources_query: str | None
    """Its rows change when `resources/list` does. Empty if that never changes, and None if none can tell."""


class Front:
    def __init__(self, launch: str, cache: Path, config: Path) -> None:
        settings = sorted(each for each in os.environ.items() if each[0].upper().startswith("STEWARD_"))
        self._path = cache / "replies" / f"{launch}-{_checksum([sys.prefix, settings])}"
        self._config = config
        self._installed, self._looked_at, self._version = _installed(), time.monotonic(), ""
        self.signs: Signs | None = None
        self.has_work = False
        self.unanswered = b""
        """What the client has sent, and the real server is still to read."""
        self._replies: dict[str, Any] = {}
        self._greeting: list[Message] = []
        self._awaited: dict[object, tuple[str, object] | None] = {}
        self._catch_up()

    # Before the real server is loaded

    def serve(self) -> bool:
        """Returns whether the real server is needed. If not, the client has left."""
        next_look = time.monotonic() + SECONDS_TO_THE_FIRST_LOOK
        while self.signs:
            line, is_whole, rest = self.unanswered.partition(b"\n")
            if is_whole or len(line) > LONGEST_REQUEST:
                self._catch_up()
                if not self._answer(line):
                    break
                self.unanswered = rest
            elif (seconds := next_look - time.monotonic()) <= 0:
                if self._is_work_due(self.signs) and self._takes_it_on(self.signs):
                    self.has_work = True
                    self._catch_up()
                    break
                next_look = time.monotonic() + SECONDS_BETWEEN_LOOKS
            elif _has_input(seconds):
                if not (chunk := os.read(0, 1 << 16)):
                    return bool(line)
                self.unanswered += chunk
        return True

    def _catch_up(self) -> None:
        """The config, or Steward itself, may change while a server idles."""
        # Looking at every file is too slow to do for each line of a greeting.
        if time.monotonic() - self._looked_at > SECONDS_TO_THE_FIRST_LOOK:
            self._installed, self._looked_at = _installed(), time.monotonic()
        version = _checksum([self._installed, *_changes_to([str(self._config)])])
        if version != self._version:
            self._version = version
            self._replies, self.signs = self._kept()

    def _answer(self, line: bytes) -> bool:
        if not (message := _parsed(line)):
            return False
        if "id" in message:
            key, state = self._question(message) or ("", None)
            if key not in self._replies or self._replies[key]["state"] != state:
                return False
            reply = {"jsonrpc": "2.0", "id": message["id"], "result": self._replies[key]["result"]}
            sys.stdout.buffer.write(json.dumps(reply, separators=(",", ":")).encode() + b"\n")
            sys.stdout.buffer.flush()
        self._remember_if_greeting(message)
        return True

    def _is_work_due(self, signs: Signs) -> bool:
        if signs.work_files and any(Path(signs.folder).glob(signs.work_files)):
            return True
        return bool(signs.work_query) and self._rows(signs.work_query) != []

    def _takes_it_on(self, signs: Signs) -> bool:
        """Every idle server sees the same work, and one is enough to load for it."""
        claim = self._path.parent.with_name(f"work-{_checksum([signs])}")
        with suppress(OSError):
            if abs(time.time() - claim.stat().st_mtime) > SECONDS_TO_TAKE_WORK_UP:
                claim.unlink()
        try:
            claim.touch(exist_ok=False)
        except OSError as error:
            return not isinstance(error, FileExistsError)
        return True

    # With the real server

    def greeting(self) -> Iterator[str]:
        """What the real server must hear first. The client has had its replies."""
        for number, message in enumerate(self._greeting):
            own_id = {"id": f"front/{number}"} if "id" in message else {}
            self._awaited |= dict.fromkeys(own_id.values())
            yield json.dumps(message | own_id)

    def overhear(self, line: bytes | bytearray) -> None:
        if self.signs and (message := _parsed(line)):
            if "id" in message and (question := self._question(message)):
                self._awaited[message["id"]] = question
            self._remember_if_greeting(message)

    def passes_on(self, line: str) -> bool:
        """Whether the client is to get this line of the real server's. A reply worth repeating is kept."""
        if (
            not self._awaited
            or (reply := json.loads(line)).get("id") not in self._awaited
            or "method" in reply
        ):
            return True
        if (question := self._awaited.pop(reply["id"])) and "result" in reply:
            self._keep(question[0], {"state": question[1], "result": reply["result"]})
        return question is not None

    def _keep(self, key: str, reply: Message) -> None:
        if self._replies.get(key) == reply:
            return
        # Other clients' servers keep theirs in the same file.
        self._replies = dict([*self._kept()[0].items(), (key, reply)][-MOST_REPLIES:])
        text, draft = json.dumps([self._replies, self.signs]), self._path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            draft.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.write_text(f"{_checksum([self._version, text])}\n{text}")
            draft.replace(self._path)

    # Both

    def _kept(self) -> tuple[dict[str, Any], Signs | None]:
        """Nothing, if the file is another version's or damaged."""
        with suppress(OSError, ValueError):
            seal, text = self._path.read_text().split("\n")
            if seal == _checksum([self._version, text]):
                replies, signs = json.loads(text)
                return replies, Signs(*signs)
        return {}, None

    def _question(self, request: Message) -> tuple[str, object] | None:
        """All that a reply rests on: the request with the greeting before it, and the stored data's state."""
        if request["method"] not in REPEATABLE | GREETINGS or not self.signs:
            return None
        query = self.signs.resources_query if request["method"] == "resources/list" else ""
        if (state := query and self._rows(query)) is None:
            return None
        asked = [_without_numbers(each) for each in (*self._greeting, request) if "id" in each]
        return json.dumps(asked, sort_keys=True), state

    def _remember_if_greeting(self, message: Message) -> None:
        # The first request settles the protocol's era, whatever it asks. Other notifications do nothing.
        is_first = "id" in message and not any("id" in each for each in self._greeting)
        if is_first or message["method"] in (*GREETINGS, "notifications/initialized"):
            self._greeting.append(message)

    def _rows(self, query: str | None) -> list[list[object]] | None:
        """None if the database cannot be read."""
        assert self.signs
        assert query
        try:
            if not (path := Path(self.signs.database).absolute()).exists():
                return []
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
                return list(map(list, database.execute(query)))
        except (OSError, sqlite3.Error):
            return None


def _parsed(line: bytes | bytearray) -> Message | None:
    """A short, plain request or notification."""
    with suppress(ValueError, RecursionError):
        message: Message = json.loads(line.decode()) if len(line) <= LONGEST_REQUEST else {}
        match message:
            case {"jsonrpc": "2.0", "method": str()} if type(message.get("id", 0)) in (int, str):
                return message
    return None


def _without_numbers(request: Message) -> Message:
    """A client numbers its requests, and may number their progress."""
    match request:
        case {"params": {"_meta": {"progressToken": int() | str(), **meta}} as params}:
            request = request | {"params": {**params, "_meta": meta}}
    return request | {"id": None}


def _installed() -> str:
    """It changes with each of Steward's files, and each folder of installed packages."""
    paths = sys.path[1:]
    for folder, inner, files in os.walk(Path(__file__).parents[2]):
        inner[:] = sorted(set(inner) - {"__pycache__"})
        paths += (f"{folder}/{name}" for name in sorted(files))
    return _checksum([sys.version, *_changes_to(paths)])


def _changes_to(paths: Iterable[str]) -> Iterator[object]:
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)  # noqa: PTH116 - pathlib would double the time
            yield path, status.st_mtime_ns, status.st_size


def _checksum(parts: list[object]) -> str:
    return f"{zlib.crc32(ascii(parts).encode()):08x}"


def _has_input(seconds: float) -> bool:
    if sys.platform != "win32":
        return bool(select.select([0], [], [], seconds)[0])
    import _winapi
    import msvcrt

    # Windows cannot wait on a pipe with a limit. A closed pipe raises, and is left to the read.
    with suppress(OSError):
        if not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))[0]:
            time.sleep(0.03)
            return False
    return True
