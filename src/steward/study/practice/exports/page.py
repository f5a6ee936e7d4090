"""A test as one HTML file, which needs no server and no network."""

from jinja2 import Environment, PackageLoader

from steward.study.documents.language import detect
from steward.study.practice.exports.entries import entries_of
from steward.study.results import Generated

_WORDS = {
    "en": {
        "check": "Check answers",
        "again": "Try again",
        "score": "Score",
        "right": "Right answer",
        "by": "Made by",
    },
    "pl": {
        "check": "Sprawdź",
        "again": "Od nowa",
        "score": "Wynik",
        "right": "Poprawna odpowiedź",
        "by": "Autor pytań",
    },
}


def html(generated: Generated) -> bytes:
    questions = entries_of(generated)
    language = detect(" ".join(entry.question for entry in questions)) or "en"
    template = Environment(loader=PackageLoader(__name__.rpartition(".")[0]), autoescape=True).get_template(
        "test.html"
    )
    return template.render(
        test=generated, entries=questions, language=language, words=_WORDS[language]
    ).encode()
