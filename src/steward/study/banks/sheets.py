"""Rows of text: Quizlet's and Anki's exports, and spreadsheets saved as CSV."""

import csv
import io
import re
from collections.abc import Iterator
from string import ascii_lowercase

from steward.core.i18n.messages import _
from steward.core.text import fold
from steward.study.banks.entries import MOST_OPTIONS, Bank, Entry, category_of_deck, unreadable
from steward.study.banks.html import shown

Row = list[str]

ROWS_SAMPLED = 50
ROWS_ABOVE_THE_TITLES = 5
_ROLES = {
    "question": r"question( ?text)?|front|term|word|pytanie|tresc( pytania)?|przod|pojecie|termin|haslo",
    "answer": (
        r"(correct|right)( answers?| options?)?|answers?( ?text| key)?|key|back|definition|meaning"
        r"|(poprawn[ae]|prawidlow[ae])( odpowiedzi?)?|odpowiedz|klucz|tyl|definicja"
    ),
    "option": r"[a-j]|(option|answer|choice|opcja|odpowiedz|odp) ?([a-j]|\d+)",
    "wrong": r"(wrong|incorrect|distractor|bledna|zla)( answer| odpowiedz)? ?\d*",
    "explanation": r"explanation|rationale|feedback|wyjasnienie|uzasadnienie",
    "category": r"category|deck|topic|subject|kategoria|temat|dzial|przedmiot",
}
_OPTION = re.compile(r"\(?([a-jA-J1-9])[.)] ")
_DIRECTIVE = re.compile(r"(?:sep=.|#[a-z ]+:.*)\n")


def read(text: str, is_csv: bool) -> Bank:
    directives = ""
    while directive := _DIRECTIVE.match(text, len(directives)):
        directives += directive[0]
    is_quoted = is_csv or bool(directives) or _has_quoted_cells(text)
    try:
        rows = _rows(text[len(directives) :] if is_quoted else _a_card_to_a_line(text), is_quoted)
    except csv.Error:
        raise unreadable(_("A cell in it has no end, as when a quotation mark is never closed.")) from None
    for place, row in enumerate(rows[: ROWS_ABOVE_THE_TITLES + 1]):
        roles = list(map(_role, row))
        if "question" in roles and "answer" in roles:
            below = [each for each in rows[place + 1 :] if each != row]
            return Bank(_titled(below, roles, _lettered(row, roles)))
    return Bank(_untitled(rows if is_csv or directives or "\t" not in text else _rejoined(rows), directives))


def _a_card_to_a_line(text: str) -> str:
    """Quizlet can put semicolons between cards in place of new lines."""
    cards = text.strip().rstrip(";").split(";")
    is_so = "\n" not in text.strip() and any(all(mark in card for card in cards) for mark in "\t,")
    return "\n".join(cards) if is_so else text


def _rejoined(rows: list[Row]) -> list[Row]:
    """Quizlet writes a side's line breaks as they are, so a line with no tab is part of a neighbour.

    It goes on with the back above, unless it leads up to a front that ends with a question's last option.
    """
    cards: list[Row] = []
    loose: list[str] = []
    for row in [*rows, ["", ""]]:
        if len(row) == 1:
            loose += row
            continue
        marks = "".join(found[1] if (found := _OPTION.match(line)) else " " for line in (*loose, row[0]))
        options = marks.lower().rpartition(" ")[2]
        is_a_question = len(options) > 1 and any(
            each.startswith(options) for each in (ascii_lowercase, "123456789")
        )
        stem = max(len(loose) - len(options), 0) if is_a_question else len(loose)
        if cards:
            cards[-1][-1] = "\n".join([cards[-1][-1], *loose[:stem]])
        else:
            cards += ([line] for line in loose[:stem])
        cards.append(["\n".join([*loose[stem:], row[0]]), *row[1:]])
        loose = []
    return cards[:-1]


def _has_quoted_cells(text: str) -> bool:
    """As a spreadsheet's tab-separated text has. In Quizlet's, a quotation mark is only a character."""
    opened = len(re.findall(r'(?m)(?:^|\t)"', text))
    return "\t" in text and 0 < opened <= len(re.findall(r'(?m)(?:^|(?<=\t))"(?:[^"]|"")*+"(?=\t|$)', text))


def _rows(text: str, is_quoted: bool) -> list[Row]:
    """Split at whatever gives most rows the same number of cells. Quizlet knows no quoting."""

    def split(delimiter: str) -> Iterator[Row]:
        if delimiter == " - " or (delimiter == "\t" and not is_quoted):
            rows: Iterator[Row] = (line.split(delimiter) for line in text.split("\n"))
        else:
            rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
        return (cells for row in rows if any(cells := [cell.strip() for cell in row]))

    def regularity(delimiter: str) -> int:
        widths = [len(row) for row, _place in zip(split(delimiter), range(ROWS_SAMPLED), strict=False)]
        return max((widths.count(width) for width in widths if width > 1), default=0)

    delimiters = ["\t", ";", ",", "|"] if is_quoted else ["\t", " - ", ";", ","]
    # In Quizlet's text a side may take many lines, so few need have a tab.
    is_tabbed = 2 * regularity("\t") > min(text.strip().count("\n"), ROWS_SAMPLED if is_quoted else 2)
    return list(split("\t" if is_tabbed else max(delimiters, key=regularity)))


def _role(title: str) -> str | None:
    words = " ".join(re.findall(r"[a-z0-9]+", fold(title[:50])))
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, words)), None)


def _lettered(titles: Row, roles: list[str | None]) -> list[int | None]:
    """The column of option A, of B and so on, in whatever order they stand. Some may have none."""
    labels = {
        place: re.findall(r"\d+|[a-z]", fold(titles[place]))[-1]
        for place, role in enumerate(roles)
        if role == "option"
    }
    by_label = {label: place for place, label in labels.items()}
    if len(by_label) == len(labels) and all(map(str.isalpha, by_label)):
        return [by_label.get(letter) for letter in ascii_lowercase[:MOST_OPTIONS]]
    return [*sorted(labels, key=lambda place: labels[place].zfill(3))]


def _titled(rows: list[Row], roles: list[str | None], lettered: list[int | None]) -> Iterator[Entry]:
    def cell(row: Row, place: int | None) -> str:
        return row[place] if place is not None and place < len(row) else ""

    def cells(row: Row, role: str) -> Row:
        return [cell(row, place) for place, each in enumerate(roles) if each == role]

    offered = [[cell(row, place) for place in lettered] for row in rows]
    readings = [_readings(cells(row, "answer")[0], each) for row, each in zip(rows, offered, strict=True)]
    # "A" may be a letter or a blood group. If the sheet writes every key in one way, that decides.
    habits = {way for way in ("letter", "number", "text") if all(way in each for each in readings if each)}
    for row, options, by_way in zip(rows, offered, readings, strict=True):
        entry = Entry(
            cells(row, "question")[0],
            explanation="\n".join(cells(row, "explanation")),
            category="/".join(cells(row, "category")),
        )
        answer, wrong = cells(row, "answer")[0], list(filter(None, cells(row, "wrong")))
        if any(row[len(roles) :]):
            entry.problem = _("It has more cells than there are column titles.")
        elif any(options):
            meant = {keys for way, keys in by_way.items() if way in habits or not habits}
            keys = meant.pop() if len(meant) == 1 else frozenset()
            entry.options = [(text, place in keys) for place, text in enumerate(options) if text]
            if answer and not keys:
                entry.problem = _(
                    "It is unclear which option “{answer}” means. Give its letter and a bracket: A).",
                    answer=answer[:40],
                )
        elif wrong:
            entry.options = [(answer, True), *((text, False) for text in wrong)]
        else:
            entry.answer, entry.explanation = answer and f"{answer}\n{entry.explanation}", ""
        yield entry


def _readings(answer: str, options: Row) -> dict[str, frozenset[int]]:
    """The places that a key names, for each way in which it can be read."""
    marks = [mark for mark in re.split(r"[\s,;+&/.)]+", answer.lower()) if mark not in ("", "and", "i")]
    filled = [place for place, text in enumerate(options) if text]
    by_text = frozenset(place for place in filled if options[place].lower() == answer.lower())
    found = {"text": by_text} if by_text else {}
    letters = {letter: place for place, letter in enumerate(ascii_lowercase) if place in filled}
    numbers = {str(place + 1): place for place in filled}
    # "AC" is two letters, unless an option says just that.
    spelt = marks if by_text else list("".join(marks))
    for way, places, given in (("letter", letters, spelt), ("number", numbers, marks)):
        if given and all(mark in places for mark in given):
            found[way] = frozenset(places[mark] for mark in given)
    return found


def _untitled(rows: list[Row], directives: str) -> Iterator[Entry]:
    """Anki's directives say which columns are not a note's fields, and whether those are HTML."""
    others = {int(number) - 1: kind for kind, number in re.findall(r"#(\w+) column:(\d{1,3})", directives)}
    for row in rows:
        front, back, *rest = [*(cell for place, cell in enumerate(row) if place not in others), "", ""]
        entry = Entry(front, back)
        if "{{c" in front:
            entry.problem = _("Cards with gaps are read only from an Anki package.")
        elif any(rest):
            entry.problem = _(
                "It has more than two cells. Add a first row of titles: Question, A, B, C, Answer."
            )
        elif "#html:true" in directives:
            (entry.question, entry.pictures), (entry.answer, entry.answer_pictures) = (
                shown(front),
                shown(back),
            )
        deck = "".join(cell for place, cell in enumerate(row) if others.get(place) == "deck")
        entry.category = category_of_deck(deck)
        yield entry
