"""Moodle's two import formats."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from steward.core.i18n.translation import Reader
from steward.core.text import clip, printable
from steward.study.practice.exports.entries import as_html, entries_of
from steward.study.results import Generated


def gift(generated: Generated, reader: Reader) -> bytes:
    blocks = []
    for number, entry in enumerate(entries_of(generated, reader), 1):
        options = "".join(
            f"\t{'=' if each.isCorrect else '~'}{_gift(each.option)}\n" for each in entry.options
        )
        title = _gift(f"{clip(generated.title, 60)} {number}")
        blocks.append(
            f"::{title}::[html]{_gift(entry.question)} {{\n{options}\t####{_gift(entry.source)}\n}}\n"
        )
    return "\n".join(blocks).encode()


def _gift(text: str) -> str:
    """As HTML, in which "->" cannot be taken for a pair. A leading % would be a weight, and [ a format."""
    text = re.sub(r"[\\~=#{}:]", r"\\\g<0>", as_html(text))
    return {"%": "&percnt;", "[": "&lbrack;"}.get(text[:1], text[:1]) + text[1:]


def xml(generated: Generated, reader: Reader) -> bytes:
    quiz = Element("quiz")
    for number, entry in enumerate(entries_of(generated, reader), 1):
        question = SubElement(quiz, "question", type="multichoice")
        _text(question, "name", f"{clip(generated.title, 60)} {number}")
        _text(question, "questiontext", as_html(entry.question), format="html")
        _text(question, "generalfeedback", as_html(entry.source), format="html")
        SubElement(question, "single").text = "true"
        SubElement(question, "shuffleanswers").text = "0" if entry.keeps_its_order else "1"
        for each in entry.options:
            _text(
                question,
                "answer",
                as_html(each.option),
                fraction="100" if each.isCorrect else "0",
                format="html",
            )
    indent(quiz)
    content: bytes = tostring(quiz, encoding="UTF-8", xml_declaration=True)
    return content


def _text(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = re.sub(
        "[\ufffe\uffff]", "", printable(text)
    )
