"""Moodle's two import formats."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from steward.core.i18n.translation import Reader
from steward.core.text import clip, printable
from steward.study.practice.exports.entries import Entry, Pictures, as_html, entries_of, inline, with_pictures
from steward.study.results import Generated, Option


def gift(generated: Generated, reader: Reader, pictures: Pictures) -> bytes:
    blocks = []
    for number, entry in enumerate(entries_of(generated, reader), 1):
        options = "".join(f"\t{_sign(entry, each)}{_gift(as_html(each.option))}\n" for each in entry.options)
        title = _gift(as_html(f"{clip(generated.title, 60)} {number}"))
        stem, feedback = _gift(_stem(entry, pictures)), _gift(as_html(entry.source))
        blocks.append(f"::{title}::[html]{stem} {{\n{options}\t####{feedback}\n}}\n")
    return "\n".join(blocks).encode()


def _stem(entry: Entry, pictures: Pictures) -> str:
    return with_pictures(entry.question, entry.evidence.pictures, lambda each: inline(pictures[each]))


def _sign(entry: Entry, option: Option) -> str:
    return f"~%{entry.weight(option)}%" if entry.keys > 1 else "=" if option.isCorrect else "~"


def _gift(html: str) -> str:
    """In HTML, "->" cannot be taken for a pair. A leading % would be a weight, and [ a format."""
    text = re.sub(r"[\\~=#{}:]", r"\\\g<0>", html)
    return {"%": "&percnt;", "[": "&lbrack;"}.get(text[:1], text[:1]) + text[1:]


def xml(generated: Generated, reader: Reader, pictures: Pictures) -> bytes:
    quiz = Element("quiz")
    for number, entry in enumerate(entries_of(generated, reader), 1):
        question = SubElement(quiz, "question", type="multichoice")
        _text(question, "name", f"{clip(generated.title, 60)} {number}")
        _text(question, "questiontext", _stem(entry, pictures), format="html")
        _text(question, "generalfeedback", as_html(entry.source), format="html")
        SubElement(question, "single").text = "true" if entry.keys == 1 else "false"
        SubElement(question, "shuffleanswers").text = "0" if entry.keeps_its_order else "1"
        for each in entry.options:
            _text(
                question,
                "answer",
                as_html(each.option),
                fraction=entry.weight(each),
                format="html",
            )
    indent(quiz)
    content: bytes = tostring(quiz, encoding="UTF-8", xml_declaration=True)
    return content


def _text(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = re.sub(
        "[\ufffe\uffff]", "", printable(text)
    )
