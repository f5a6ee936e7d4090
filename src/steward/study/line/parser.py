"""The input line: a question, with @files and /commands anywhere in it."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from itertools import islice

from steward.core.errors import StewardError, did_you_mean
from steward.core.i18n.messages import _
from steward.core.text import clip, fold
from steward.study.documents.language import WORD, word_set
from steward.study.library.catalogue import Catalogue, Selection
from steward.study.line.commands import (
    DIFFICULTIES,
    LANGUAGES,
    MAX_ITEMS,
    OFFERED,
    PLAN,
    PLAN_SPELLINGS,
    SPELLINGS,
    USUAL_COUNTS,
    Command,
)

MAX_MENTIONS = 100
LONGEST_NAME, MOST_WORDS_IN_A_NAME = 500, 40

# Both start a word, which leaves e-mail addresses, URLs and mg/kg alone.
_START = re.compile(r"(?<![^\s(,;])@(?=[^\s@])|(?<![^\s,;])/([^\W\d_]+)(?=\d*(?:[\s,;+)]|[.?!:](?!\S)|$))")
_JOINED = re.compile(r"(?:\s*(?:[+,&]|\s(?:and|i|oraz)\s))?\s*(?=/[^\W\d_]|@[^\s@])")
_QUOTED = re.compile(r"[\"„“”]([^\"„“”\n]+)[\"“”]|'([^'\n]+)'")
_NAME_END = re.compile(r"(?<=\S)(?=\s|$|[.?!:)]+(?!\S)|[,;]|\+[/@]|[:#\[]\w)")
_UNKNOWN_NAME = re.compile(
    r"[^\s@]+(?: [^\s@/]+){0,3}?\.(?:pdf|pptx|docx|md|txt)\b|[^\s,;?!]+", re.IGNORECASE
)
_SPAN = r"(\d+(?: ?[-–] ?\d+)?)"
_NAMED_PAGES = rf" +\(?(?:pages?|pp?\.?|str\.?|stron[ay]|s\.) ?{_SPAN}\b\)?"
_PAGES = re.compile(
    rf"[:#](?:p|page=)?{_SPAN}\b| ?\[{_SPAN}\]|{_NAMED_PAGES}| +{_SPAN}(?=\s*$|\s+[/@])", re.IGNORECASE
)
_PAGES_AFTER_A_COMMAND = re.compile(_NAMED_PAGES, re.IGNORECASE)
_COUNT = re.compile(r" *(\d{1,9})(?![^\s,;+])")
_NEXT_WORD = re.compile(r" +(?:(?:to|into|na) +)?([^\W\d_]+)(?![^\s,;+])")
_MORE_WORDS = re.compile(r" +[^\W\d_]")
_ITEM_WORDS = word_set("cards fiszek fiszki pytan pytania questions")
_UNITS = word_set("d day dl doba dobe g godz h hr kg l m mc min ml mm s")


@dataclass
class Line:
    question: str = ""
    selections: list[Selection] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    text: str = ""
    """What follows /tlumacz, where the line holds nothing else."""
    exam: str | None = None
    """The words of a line that has /planuj."""
    mentions: list[tuple[str, str | None]] = field(default_factory=list)
    """Of such a line: each name as it was typed, and its pages."""

    @property
    def command_names(self) -> list[str]:
        return [*([] if self.exam is None else [PLAN]), *(command.name for command in self.commands)]

    @property
    def resources(self) -> list[str]:
        return list(dict.fromkeys(selection.material.file for selection in self.selections))


def parse(text: str, known: Catalogue, *, with_commands: bool = True) -> Line:
    return _Parser(unicodedata.normalize("NFC", text), known, with_commands).parse()


class _Parser:
    def __init__(self, text: str, known: Catalogue, with_commands: bool) -> None:
        self._text = text
        self._known = known
        self._with_commands = with_commands
        self._at = self._at_signs = 0
        self._mentions: list[tuple[str, str | None]] = []
        self._commands: dict[str, Command] = {}
        self._pages_of_all: str | None = None
        self._plans = False

    def parse(self) -> Line:
        prose, taken_to = [], 0
        while start := _START.search(self._text, self._at):
            self._at = start.end()
            if self._command(start[1]) if start[1] else self._mention():
                prose.append(self._text[taken_to : start.start()])
                if joint := self._take(_JOINED):
                    # What follows starts a word, even in "/utworz+/quiz".
                    self._text = f"{self._text[: joint.end()]} {self._text[joint.end() :]}"
                taken_to = self._at
        question = " ".join(filter(None, (part.strip() for part in (*prose, self._text[taken_to:]))))
        if prose:
            question = re.sub(r" (?=[,.?!)](?!\w))", "", question).lstrip(",;:+ ").rstrip(",;+ ")
        selections = (
            each
            for name, pages in self._mentions
            for each in self._known.select(name, pages or self._pages_of_all)
        )
        if self._plans:
            # A plan may also name a bank or its category, which are no materials.
            commands = list(self._commands.values())
            return Line(
                "", list(selections) if commands else [], commands, exam=question, mentions=self._mentions
            )
        if list(self._commands) == ["tlumacz"] and not self._mentions and not prose[0].strip():
            text = self._text[taken_to:].lstrip(": ").strip()
            return Line(commands=list(self._commands.values()), text=text if WORD.search(text) else "")
        return Line(
            question if WORD.search(question) else "",
            list(dict.fromkeys(selections)),
            list(self._commands.values()),
        )

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _mention(self) -> bool:
        self._at_signs += 1
        if self._at_signs > MAX_MENTIONS:
            raise StewardError(
                "TOO_LARGE",
                _("Up to {most} words may start with @.", most=MAX_MENTIONS),
                _("Name a category."),
            )
        quoted = self._take(_QUOTED)
        name = (quoted[1] or quoted[2]) if quoted else self._bare_name()
        if name is None:
            return False
        pages = self._take(_PAGES)
        self._mentions.append((name, pages and next(filter(None, pages.groups()))))
        return True

    def _bare_name(self) -> str | None:
        """The longest known name, or else an unknown one, to be refused. "@8:00" is no name."""
        ahead = self._text[self._at : self._at + LONGEST_NAME].partition("\n")[0]
        candidates = [ahead[: end.start()] for end in islice(_NAME_END.finditer(ahead), MOST_WORDS_IN_A_NAME)]
        # A name's key ignores dashes at its end, which belong to the question.
        name = next(
            (each for each in reversed(candidates) if each[-1] != "-" and self._known.knows(each)), None
        )
        if (
            name is None
            and (guess := _UNKNOWN_NAME.match(ahead))
            and re.search(r"[^\W\d_]{3}|^[^\W\d_]", guess[0])
        ):
            name = guess[0].strip("\"'„“.)")
        self._at += len(name or "")
        return name

    def _command(self, word: str) -> bool:
        if not self._with_commands or fold(word) in _UNITS:
            return False
        if fold(word) in PLAN_SPELLINGS:
            self._plans = True
            return True
        if (name := SPELLINGS.get(fold(word))) is None:
            hint = did_you_mean(f"/{fold(word)}", (f"/{each}" for each in OFFERED))
            raise StewardError(
                "VALIDATION_ERROR", _("There is no command /{name}.", name=clip(word, 40)), hint
            )
        command = Command(name)
        while changed := self._argument(command):
            command = changed
        self._commands[name] = command
        return True

    def _argument(self, command: Command) -> Command | None:
        counts = command.name in USUAL_COUNTS
        if pages := self._take(_PAGES_AFTER_A_COMMAND):
            self._pages_of_all = pages[1]
            return command
        if counts and not command.count and (count := self._take(_COUNT)):
            if not 1 <= int(count[1]) <= MAX_ITEMS:
                raise StewardError(
                    "VALIDATION_ERROR",
                    _("/{name} makes 1 to {most} items.", name=command.name, most=MAX_ITEMS),
                    _("Ask for those."),
                )
            return replace(command, count=int(count[1]))
        if not (found := _NEXT_WORD.match(self._text, self._at)):
            return None
        word = fold(found[1])
        # In "/quiz hard palate", the word is part of the question.
        is_last = _JOINED.match(self._text, found.end()) or not _MORE_WORDS.match(self._text, found.end())
        if counts and word in DIFFICULTIES and (is_last or command.count):
            command = replace(command, difficulty=DIFFICULTIES[word])
        elif word in LANGUAGES and (is_last or command.name == "tlumacz"):
            command = replace(command, language=LANGUAGES[word])
        elif not (command.count and word in _ITEM_WORDS):
            return None
        self._at = found.end()
        return command
