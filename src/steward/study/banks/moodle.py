"""Moodle's GIFT and XML. A choice stays a question, and an answer to type or to match becomes a card."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from steward.core.i18n.messages import _
from steward.study.banks.entries import Bank, Entry, unreadable
from steward.study.banks.html import Shown, shown
from steward.study.documents.language import GAP

Answer = tuple[Shown, float]
"""With the share of the marks that it earns, in percent."""

# While a question is taken apart, private-use characters stand for the escaped ones.
_ESCAPABLE = "\\~=#{}:n"
_STAND_INS = "".join(chr(0xF0000 + place) for place in range(len(_ESCAPABLE)))
_RESTORED = str.maketrans(_STAND_INS, _ESCAPABLE.replace("n", "\n"))
_QUESTION = re.compile(
    r"(?:::.*?::)?\s*(?:\[(?P<format>html|moodle|markdown|plain)\])?"
    r"(?P<before>[^{]*)(?:\{(?P<answers>[^}]*)\}(?P<after>.*))?",
    re.DOTALL,
)
_ANSWER = re.compile(r"([=~])\s*(?:%(-?\d+(?:\.\d+)?)%)?([^=~#]*)(?:#([^=~]*))?")
_TAG = re.compile(r"</\w+>|<(?:br|img)\b")
_NO_ANSWER_TO_CHECK = _("Study takes only choices, true or false, short answers, numbers and pairs.")


def gift(text: str) -> Bank:
    return Bank(_gift_entries(text))


def _gift_entries(text: str) -> Iterator[Entry]:
    text = re.sub(r"(?m)^[ \t]*//.*\n?", "", text)
    text = re.sub(r"\\([\\~=#{}:n])", lambda escape: _STAND_INS[_ESCAPABLE.index(escape[1])], text)
    category = ""
    for block in re.split(r"\n\s*\n", text):
        if heading := re.match(r"\s*\$CATEGORY:(.*)", block):
            category, block = _category(heading[1].translate(_RESTORED)), block[heading.end() :]
        if block.strip():
            yield from (replace(entry, category=category) for entry in _gift_question(block.strip()))


def _gift_question(block: str) -> Iterator[Entry]:
    parts = _QUESTION.match(block)
    assert parts

    def text_of(written: str) -> Shown:
        text = re.sub(r"^\s*\[(html|moodle|markdown|plain)\]", "", written).translate(_RESTORED).strip()
        return shown(text) if parts["format"] == "html" or _TAG.search(text) else Shown(text, [])

    after = parts["after"] or ""
    stem = text_of(parts["before"] + (GAP + after if shown(after).text else ""))
    written, _mark, feedback = (parts["answers"] or "").strip().partition("####")
    entry = Entry(stem.text, pictures=stem.pictures, explanation=text_of(feedback).text)
    found = _ANSWER.findall(written.removeprefix("#"))
    weights = [float(weight) if weight else 100 * (sign == "=") for sign, weight, *_rest in found]
    texts = [text for _sign, _weight, text, _feedback in found]
    if "{" in after or (parts["answers"] is None and "{" in block):
        yield replace(entry, problem=_("Its braces do not pair up, or no empty line follows it."))
    elif truth := re.match(r"(T|TRUE|F|FALSE)\s*(#|$)", written):
        yield _true_or_false(entry, truth[1].startswith("T"))
    elif written.startswith("#"):
        numbers = list(zip(texts, weights, strict=True)) or [(written.split("#")[1], 100)]
        yield _typed(entry, [(Shown(_number(text), []), weight) for text, weight in numbers])
    elif any(sign == "~" for sign, *_rest in found):
        remarks = (text_of(each[3]).text for each, weight in zip(found, weights, strict=True) if weight > 0)
        entry.explanation = entry.explanation or " ".join(remarks)
        yield _choice(entry, list(zip(map(text_of, texts), weights, strict=True)))
    elif texts and all("->" in text for text in texts):
        pairs = (text.split("->", 1) for text in texts)
        yield from _pairs(entry, [(text_of(left), text_of(right)) for left, right in pairs])
    elif written:
        answers = list(zip(map(text_of, texts), weights, strict=True))
        yield _typed(entry, answers or [(text_of(written.partition("#")[0]), 100)])
    else:
        yield replace(entry, problem=_NO_ANSWER_TO_CHECK)


def xml(text: str) -> Bank:
    try:
        quiz = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise unreadable(_("Its XML is broken at line {line}.", line=error.position[0])) from None
    files: dict[str, bytes] = {}
    return Bank(_xml_entries(quiz, files), files.get)


def _xml_entries(quiz: Element, files: dict[str, bytes]) -> Iterator[Entry]:
    category = ""
    for question in quiz.iterfind("question"):
        if question.get("type") == "category":
            category = _category(question.findtext("category/text") or "")
        else:
            yield from (replace(entry, category=category) for entry in _xml_question(question, files))


def _xml_question(question: Element, files: dict[str, bytes]) -> Iterator[Entry]:
    kind, stem = question.get("type"), _xml_text(question.find("questiontext"), files)
    answers = [(_xml_text(each, files), _fraction(each)) for each in question.iterfind("answer")]
    remarks = (each.find("feedback") for each in question.iterfind("answer") if _fraction(each) > 0)
    entry = Entry(
        stem.text,
        pictures=stem.pictures,
        explanation=_xml_text(question.find("generalfeedback"), files).text,
        is_ordered=question.findtext("shuffleanswers", "").strip() in ("0", "false"),
    )
    if kind in ("multichoice", "multichoiceset", "oumultiresponse"):
        entry.explanation = entry.explanation or " ".join(_xml_text(each, files).text for each in remarks)
        is_single = question.findtext("single", "").strip() in ("1", "true")
        yield _choice(entry, _with_one_key(answers) if is_single else answers)
    elif kind == "truefalse":
        yield replace(_choice(entry, answers), is_ordered=True)
    elif kind in ("shortanswer", "numerical"):
        unit = question.findtext("units/unit/unit_name", "")
        yield _typed(entry, [(Shown(f"{each.text} {unit}".strip(), []), weight) for each, weight in answers])
    elif kind in ("matching", "match"):
        pairs = [
            (_xml_text(each, files), _xml_text(each.find("answer"), files))
            for each in question.iterfind("subquestion")
        ]
        yield from _pairs(entry, pairs)
    else:
        yield replace(entry, problem=_NO_ANSWER_TO_CHECK)


def _xml_text(element: Element | None, files: dict[str, bytes]) -> Shown:
    """Its pictures go into `files`. Their names are unique only within the element."""
    if element is None:
        return Shown("", [])
    text = "" if (holder := element.find("text")) is None else "".join(holder.itertext())
    if element.get("format") != "html" and not _TAG.search(text):
        return Shown(text.strip(), [])
    names = {}
    for file in element.iterfind("file"):
        with suppress(ValueError):
            content = base64.b64decode(file.text or "")
            names[file.get("name")] = name = hashlib.sha256(content).hexdigest()
            files[name] = content
    text, pictures = shown(text)
    return Shown(text, [names.get(each.partition("?")[0].rpartition("/")[2], each) for each in pictures])


def _fraction(answer: Element) -> float:
    try:
        return float(answer.get("fraction", "0").replace(",", "."))
    except ValueError:
        return 0


def _category(path: str) -> str:
    return re.sub(r"^(\$\w+\$/?)?(top(/|$))?", "", path.strip())


def _keys(answers: Sequence[Answer]) -> list[bool]:
    """Beside an answer that earns full marks, one that earns some is not right."""
    has_a_full_one = any(weight >= 100 for _text, weight in answers)
    return [weight >= 100 if has_a_full_one else weight > 0 for _text, weight in answers]


def _with_one_key(answers: Sequence[Answer]) -> list[Answer]:
    """Where only one may be ticked, each that earns full marks is right alone. They become one option."""
    full = [text for text, weight in answers if weight >= 100]
    if len(full) < 2 or any(each.pictures for each in full):
        return list(answers)
    either = Shown(" / ".join(each.text for each in full), [])
    return [
        (either if text is full[0] else text, weight)
        for text, weight in answers
        if weight < 100 or text is full[0]
    ]


def _choice(entry: Entry, answers: Sequence[Answer]) -> Entry:
    if any(text.pictures for text, _weight in answers):
        return replace(entry, problem=_("Its options are pictures."))
    return replace(
        entry, options=[(each[0].text, key) for each, key in zip(answers, _keys(answers), strict=True)]
    )


def _true_or_false(entry: Entry, is_true: bool) -> Entry:
    return replace(entry, options=[("true", is_true), ("false", not is_true)], is_ordered=True)


def _typed(entry: Entry, answers: Sequence[Answer]) -> Entry:
    right = " / ".join(each[0].text for each, key in zip(answers, _keys(answers), strict=True) if key)
    return replace(entry, answer=right and f"{right}\n{entry.explanation}", explanation="")


def _number(written: str) -> str:
    return re.sub(r":0+(\.0+)?$", "", written.strip()).replace(":", " ± ").replace("..", " – ")


def _pairs(entry: Entry, pairs: Sequence[tuple[Shown, Shown]]) -> Iterator[Entry]:
    """A right side with no left one is only there to mislead."""
    for left, right in pairs:
        if left.text or left.pictures:
            question = f"{entry.question}\n{left.text}"
            yield Entry(question, right.text, pictures=[*entry.pictures, *left.pictures])
