"""A Polish student meets no English: not on a page, in a refusal, in a remark or in an export."""

import html
import json
import re
from functools import cache

import pytest

from steward.core.ai import ocr
from steward.core.i18n.translation import translations
from steward.study.library.catalogue import DEFAULT_CATEGORY
from tests.core.i18n.catalogues import SOURCE, forms, stored
from tests.study.samples import KRAZENIE, locked_pdf, scan
from tests.support.browser import signed_in
from tests.support.model import scripted_model
from tests.support.web import web_server

JARGON = re.compile(r"\b[a-z]+_[a-z_]+\b|--\w+|STEWARD_")
TYPED = re.compile(
    r"/flashcards|\S*steward(?:-mcp)?\S* (?:-m steward )?extras add ocr|\S*python\S*|openai:\S+"
)
QUOTE = "Tachykardia – przyspieszenie czynności serca"


def words_in(text):
    return set(re.findall(r"[^\W\d_]{2,}", re.sub(r"%\(\w+\)\w|\{[^}]*\}", " ", text).lower()))


@cache
def english():
    """Each word of a message that no translation has."""
    messages = [each for folder in (SOURCE, SOURCE / "study") for each in stored(folder, "pl") if each.id]
    originals = words_in(" ".join(form for each in messages for form in forms(each.id)))
    return {DEFAULT_CATEGORY} | originals - words_in(
        " ".join([KRAZENIE, *(form for each in messages for form in forms(each.string))])
    )


def polish(text):
    assert words_in(TYPED.sub("", text)) & english() == set(), text
    assert not JARGON.search(TYPED.sub("", text)), text
    return text


def seen(page):
    """What a page shows or reads aloud, with the words that it gives its scripts."""
    markup = re.sub(
        r"<(script|style)\b.*?</\1>", "", page if isinstance(page, str) else page.text, flags=re.S
    )
    texts = re.findall(r'(?:aria-label|placeholder|data-confirm|data-label)="([^"]*)"', markup)
    for _quote, words in re.findall(r"""data-(?:words|statuses)=(["'])(.*?)\1""", markup):
        words = json.loads(html.unescape(words))
        texts += [*words.pop("purposes", {}).values(), *words.values()]
    return polish(" ".join(html.unescape(" ".join([re.sub(r"<[^>]*>", " ", markup), *texts])).split()))


def link(page, start):
    return html.unescape(re.search(rf'href="({re.escape(start)}[^"]*)"', page.text)[1])


def gateway(http, tool, *, from_a_page=True, **arguments):
    """The progress messages and the envelope of a call, as a page's script makes it."""
    headers = {"X-CSRF-Token": http.csrf, "Accept": "text/event-stream"}
    headers |= {"Steward-Via": "page", "Steward-Language": "pl"} if from_a_page else {}
    stream = http.post("/api/study", json={"tool": tool, "args": arguments}, headers=headers).text
    *events, envelope = map(json.loads, re.findall(r"^data: (.*)", stream, re.M))
    return [event["message"] for event in events if event.get("message")], envelope


def as_a_polish_student(http):
    http.headers["Accept-Language"] = "pl-PL"
    assert "Zapisano." in seen(http.send_form("/study/materials/paste", title="serce", text=KRAZENIE))
    return http


@pytest.fixture
def student(site):
    with signed_in(site) as http:
        yield as_a_polish_student(http)


def test_the_check_sees_english():
    for text in ("<p>That card is gone.</p>", '<a aria-label="Move up">', f"<p>{DEFAULT_CATEGORY}</p>"):
        with pytest.raises(AssertionError):
            seen(text)


@pytest.mark.parametrize("said", ["0 fiszek", "1 fiszka", "3 fiszki", "12 fiszek", "21 fiszek", "22 fiszki"])
def test_nouns_agree_with_their_number(said):
    count = int(said.split()[0])
    assert translations("pl").ngettext("%(num)d card", "%(num)d cards", count) % {"num": count} == said


def test_pages_with_nothing_on_them(site):
    with signed_in(site) as http:
        http.headers["Accept-Language"] = "pl"
        for path in ("", "/materials", "/cards", "/history", "/weak", "/materials/search?query=serce"):
            assert "Notatnik" in seen(http.get(f"/study{path}"))


@pytest.mark.both_databases
def test_every_page_with_its_remarks(student):
    notebook = student.send_form("/study/cells/a/ask", input="@serce /utworz 40 + /fiszka 2")
    assert "Kontynuuj rozmowę" in seen(notebook)
    result = link(notebook, "/study/history/")
    assert "Wynik: 0 z" in seen(student.send_form(f"{result}/test"))
    student.send_form("/study/cells/b/ask", input="mundial")
    student.send_form("/study/cells/c/ask", input="@serce")
    student.send_form("/study/cells/d/ask", input="tachykardia")
    student.send_form("/study/cells", type="note")
    summary = link(student.get("/study/history"), "/study/history/")
    for address, words in {
        "/study": "w Twoich materiałach nie ma odpowiedzi",
        "/study/materials": "bez kategorii · 1 strona",
        "/study/materials/search?query=serca": "serce.md, strona 1",
        "/study/materials/read?file=serce.md&quote=brak": "Strona 1 z 1",
        "/study/cards": "2 fiszki do powtórki",
        "/study/history": "Fiszki: 2 fiszki",
        result: "z 40 pytań wartych zadania",
        summary: "Zakres: serce.md, strona 1",
        f"{result}/test": "Sprawdź odpowiedzi",
        "/study/weak": "Błędy: ",
        link(student.get(result), "/study/export?format=html"): "serce.md, s. 1",
    }.items():
        page = student.get(address)
        assert words in seen(page), address
        assert '<html lang="pl"' in page.text
    assert "2 fiszki do powtórki" in student.get("/").text


def test_what_is_stored_suits_whoever_reads_it_next(student):
    answers = [{"option": "Tachykardia", "isCorrect": True}, {"option": "Żadna z powyższych"}]
    question = {"question": "Przyspieszenie czynności serca to?", "answers": answers, "quote": QUOTE}
    saved = gateway(student, "save_test", from_a_page=False, questions=[question])[1]["data"]
    assert "nagradza częściową wiedzę" in seen(student.get(f"/study/history/{saved['id']}"))
    student.send_form("/study/cells/a/ask", input="mundial")
    student.headers["Accept-Language"] = "en"
    assert "rewards partial knowledge" in student.get(f"/study/history/{saved['id']}").text
    assert "Your materials do not seem to hold" in student.get("/study").text


def test_refused_lines_and_addresses(student):
    for line, words in {
        "/quiz": "Nie ma wcześniejszej odpowiedzi",
        "?": "Wiersz jest pusty",
        "@sece rytm": "serce.md",
        "@zzzzzz rytm": "Masz: serce.md",
        "@serce:9": "ma 1 stronę",
        "@serce:3-2": "nie wskazuje",
        "@serce /utworz 99": "od 1 do 50",
        "@serce /utwroz": "Nie ma polecenia",
        "@serce " * 101: "najwyżej 100",
        "mundial /quiz": "Nie ma odpowiedzi, na której",
        "@serce /tlumacz": "wymaga modelu",
    }.items():
        page = student.send_form("/study/cells/a/ask", input=line)
        page = page.text.replace(", general", "")  # A category's name, as it is typed after @.
        assert words in seen(page), line
        assert "notice good" not in page
    for page in (
        student.get("/study/history/x7x7x7"),
        student.get("/study/cells/x7x7x7"),
        student.get("/study/export?format=gift"),
        student.get("/study/materials/read?file=serce.md&page=5"),
        student.send_form("/study/cards/x7x7x7/review", rating="good"),
        student.send_form("/study/materials/paste", title="pusty"),
    ):
        assert page.is_client_error
        assert "x7x7x7" not in seen(page)


def test_uploads(student, monkeypatch):
    monkeypatch.setattr(ocr, "has_ocr", lambda: False)
    for name, content, words, tone in [
        ("a.doc", b"PK", "zapisz jako PDF", "bad"),
        ("a.txt", b"", "jest pusty", "bad"),
        ("a.pdf", locked_pdf(), "chroniony hasłem", "bad"),
        ("skan.pdf", scan("Serce"), "wymaga OCR", "bad"),
        ("a.txt", KRAZENIE.encode("cp1250"), "Windows-1250", "warn"),
    ]:
        page = student.send_form("/study/materials/upload", {"files": (name, content)})
        assert words in seen(page)
        assert f'class="notice {tone}' in page.text
    assert "wymaga OCR" in seen(student.get("/study/materials"))
    assert "wymaga OCR" in seen(student.send_form("/study/cells/a/ask", input="@skan.pdf /quiz"))


def test_a_models_progress_and_failures(settings):
    card = {"question": "Co to jest tachykardia?", "answer": "Przyspieszenie serca", "quote": QUOTE}
    with (
        scripted_model(settings, {"flashcards": [card]}, 400) as model,
        web_server(None, model.settings.model_copy(update={"costly_tokens": 1})) as site,
        signed_in(site) as http,
    ):
        as_a_polish_student(http)
        costly = gateway(http, "ask", input="@serce /fiszka 2")[1]["data"]["errors"]["flashcards"]
        assert costly["field"] == "confirm"
        assert "Kontynuuj albo" in polish(costly["message"])

        progress, asked = gateway(http, "ask", input="@serce /fiszka 2", confirm=True)
        assert set(progress) == {"Korzystam z @serce.md", "Tworzę fiszki"}
        report = asked["data"]["reports"]["flashcards"]
        assert report["stopped_early"]
        assert "Praca została przerwana" in seen(http.get(f"/study/history/{report['id']}"))

        failed = gateway(http, "ask", input="@serce /quiz", confirm=True)[1]["data"]["errors"]["quiz"]
        assert "400" in polish(failed["message"])
