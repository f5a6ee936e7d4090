"""Telling a term from a phrase that only stands where one might."""

import re

from steward.core.text import fold
from steward.study.documents.language import FUNCTION_WORDS, Language, word_set, words

_WORD = r"[^\W\d_](?:[^\W_]|[’'/-])*"
TERM = rf"(?P<term>{_WORD}(?: {_WORD}){{0,3}}?)"
ASIDE = r"(?: \([^()]{1,80}\)|, (?:or|also called|also known as|czyli|inaczej) [^,]{1,50},)?"
"""A synonym or an abbreviation, after its term."""

NOT_TO_LEARN = re.compile(
    r"(?i)\b(examples?|exercises?|homework|agenda|schedule|grading|objectives|readings"
    r"|przykład\w*|zadania|ćwiczeni[ae]|zaliczeni\w+)\b"
)
"""A worked example's figures are made up, and how a course is run is not on its exam."""

# These name a part of a text or of a course, and nothing in its subject.
_SIGNPOSTS = {
    "en": word_set("""
        aim answer author caution contact credit date deadline definition email example exception exercise fig
        figure goal hint homework idea instructor lecture lesson nb note objective part problem proof question
        reading reason remark remember reminder result solution source step summary task tip title today
        next previous warning way week
    """),
    "pl": word_set("""
        autor cel cwiczenie data definicja dowod kontakt krok odpowiedz problem prowadzacy przyklad przyklady
        pytanie rozwiazanie rys temat termin uwaga wazne wniosek wskazowka wyklad wynik zadanie zrodlo
    """),
}
_DETERMINERS = word_set("""
    above all any below best certain common different each every few first good great important inside just
    key last main major more most no often only other outside same second several simple third three two
    typical very
    bardzo czesto drugi glowna glowne glowny jeden jedna jeszcze kazda kazdy moze mozna najczesciej niestety
    obecnie oczywiscie okolo pierwsza pierwszy tylko wlasnie wszystko zwykle
""")
_POLISH_VERB = re.compile(
    r"(?:[aiyeę]ł[aoy]?|[aiy]li|uje|ują|ają|[oa]no|ąc|(?<!oś|ęś|ół)ć|ł[aoy]?by|wia|[kj]sza)$"
    r"|^(?:będzie|daje|dotyczy|jest|ma|nie|oznacza|pomaga|pozwala|się|wymaga|wynika)$"
)
_POLISH_ADJECTIVE = re.compile(r"\w+(?:czn|aln|ywn|ow)y")
_POLISH_OBLIQUE = re.compile(r"(?:ów|ego|ej|[yi]ch|ami|ach|[ąę])$")


def is_a_term(phrase: str, language: Language) -> bool:
    # In "vitamin A" and "type I", the last word is a label.
    found = words(fold(re.sub(r" [A-Z]$", "", phrase)))
    named = {*found[:1], *found[-1:], *(word for word in found if word != "of")}
    if len(phrase) < 2 or len(set(found)) < len(found) or named & (FUNCTION_WORDS | _DETERMINERS):
        return False
    if " ".join(found).removesuffix("s") in _SIGNPOSTS[language] or NOT_TO_LEARN.search(phrase):
        return False
    return language == "en" or not (
        _POLISH_ADJECTIVE.fullmatch(phrase) or any(map(_POLISH_VERB.search, words(phrase)))
    )


def is_a_meaning(phrase: str, language: Language) -> bool:
    """It opens as a noun phrase does. "Zadanie to wykonano…" and "Gout is a common cause…" define nothing."""
    opening = words(re.sub(r"(?i)^(an?|the|to|when|how) ", "", phrase).partition(",")[0])[:3]
    if not opening or fold(opening[0]) in FUNCTION_WORDS | _DETERMINERS:
        return False
    return language == "en" or not (
        _POLISH_OBLIQUE.search(opening[0]) or any(map(_POLISH_VERB.search, opening))
    )
