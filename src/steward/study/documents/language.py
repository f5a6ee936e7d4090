"""Polish and English: words, sentences, and which of the two a text is in."""

import re
from typing import Literal

from steward.core.text import fold

Language = Literal["pl", "en"]
NAMES: dict[Language, str] = {"pl": "Polish", "en": "English"}

GAP = "________"
"""In a question, in place of the words that it asks for."""
PREFIX_LETTERS = 5
WORD = re.compile(r"[^\W_]+")


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


# These lists are folded, since people type Polish without accents.
_POLISH = word_set("""
    a aby albo ale ani bez bo by byc byl byla byli bylo byly co czego czemu czy czym dla dlaczego do dokad
    gdy gdzie go i ich ile ilu im iz jak jaka jaki jakich jakie jakiego jakiej jakim jakimi jako je jego jej
    jest juz kiedy kim kogo komu kto ktora ktore ktorego ktorej ktory ktorych ktorym ku lub ma maja mi miedzy
    na nad nie niz o od oraz po pod przed przez przy sa sie skad ta tak takze te tego tej ten tez to tych tym
    u w we z za ze zostal zostala zostalo zostaly
""")
_ENGLISH = word_set("""
    a about also an and are as at be been between but by can could did do does for from had has have he her
    his how i if in into is it its many me much not of on or she should so such than that the their them there
    these they this those to was we were what when where which while who whom whose why will with would you
""")
_REQUESTS = word_set("""
    compare define describe explain please summarise summarize tell
    omow opisz podaj porownaj powiedz prosze streszcz wyjasnij wymien wytlumacz zdefiniuj
""")
FUNCTION_WORDS = _POLISH | _ENGLISH | _REQUESTS
# What a question wants to know of its subject. The answer seldom repeats these.
ASKING_WORDS = word_set("""
    called cause causes definition difference differences differ example function functions happen happens
    kind kinds located location main mean meaning means name purpose role type types used work works czesto
    definicja dlugo dziala dzialaja dzieje funkcja funkcje glowne gdzie lezy mozna nalezy nazywa nazywal
    nazywala odpowiada oznacza pelni polega powoduje przyklad robi robia rodzaje rola role roku rozni roznia
    roznica roznice sluza sluzy sposob wyglada wynosi znaczy znajduja znajduje
""")

_POLISH_LETTER = re.compile("[ąćęłńśźż]")
_SENTENCE_END = re.compile(r"[.!?…][\"”’)*]{0,3}[ \t]+(?=[„“\"(*]{0,3}[A-ZĄĆĘŁŃÓŚŹŻ0-9])|\n\s*")
_LAST_WORD = re.compile(r"(?<![\w°/])[^\W\d_]+(?:\.[^\W\d_]+)*$")
_SHORT_WORD = re.compile(r"(?<!\d )(?<![\w/])[a-z]{2,4}$")
_ABBREVIATIONS = word_set("""
    abp al ang approx art bp ca cf dr ds e.g etc fig fr gen gr hab i.e im inż kal kpt ks m.in mjr mr mrs niem
    no np nr ok pl płk por ppłk prof ps pt ryc rys sp st str tab tj tzn tzw ul ur vs wł woj właśc zm zob łac
    św
""")
_WRAPPED_LINE = 50


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def roots(text: str) -> set[str]:
    """The beginnings of the words that carry meaning: enough to tell whether two texts share any."""
    return {word[:PREFIX_LETTERS] for word in WORD.findall(fold(text)) if word not in FUNCTION_WORDS}


def is_a_form_of(word: str, other: str) -> bool:
    """They differ at most in an ending. A shared beginning would take "hypertension" for "hyperthermia"."""
    stem = max(len(word) - 3, len(other) - 3, 4)
    return word[:stem] == other[:stem]


def detect(text: str) -> Language | None:
    """None where there is no sign either way, as in "aorta"."""
    sample = text[:600].lower()
    found = WORD.findall(sample)
    lead = sum((word in _POLISH) - (word in _ENGLISH) for word in found)
    lead += min(len(_POLISH_LETTER.findall(sample)), 1 + len(found) // 4)
    return None if lead == 0 else "pl" if lead > 0 else "en"


def sentences(text: str) -> list[str]:
    """Each is a piece of the text as it stands, so it can be quoted."""
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        if not _goes_on(text, start, end):
            found.append(text[start : end.end()].strip())
            start = end.end()
    return [sentence for sentence in (*found, text[start:].strip()) if sentence]


def _goes_on(text: str, start: int, end: re.Match[str]) -> bool:
    before = text[max(end.start() - _WRAPPED_LINE, start) : end.start()]
    if end[0].startswith("\n"):
        is_full_line = len(before) == _WRAPPED_LINE and "\n" not in before and before[-1] not in ".!?:"
        return end[0] == "\n" and is_full_line and text[end.end() : end.end() + 1].islower()
    if not end[0].startswith("."):
        return False
    # A list's number, or a date that opens the sentence: "W maju 1791 r. Sejm…".
    if before.isdigit() or (before.endswith(" r") and len(before.split()) <= 4):
        return True
    # A short word before a figure, as in "max. 6 days". After one, it is a unit that ends its sentence.
    if text[end.end()].isdigit() and _SHORT_WORD.search(before):
        return True
    word = _LAST_WORD.search(before[-8:])
    return bool(word and (word[0].lower() in _ABBREVIATIONS or (len(word[0]) == 1 and word[0].isupper())))
