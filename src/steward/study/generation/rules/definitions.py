"""Sentences that define a term: they say so, or the term is in bold or is their heading."""

import re

from steward.study.documents.language import GAP, Language, roots, words
from steward.study.generation.rules.facts import ENTRY, PLAINLY_MARKED, Fact, Sentence
from steward.study.generation.rules.terms import ASIDE, TERM, is_a_meaning, is_a_term

FEWEST_CLUES = 4
ASK_FOR_TERM = {"en": "Which term means “{}”?", "pl": "Które pojęcie oznacza „{}”?"}

_SUBJECT = rf"(?:(?:[Tt]he|[Aa]n?) )?{TERM}{ASIDE}"
# What follows a kind, and sets this one apart.
_DIFFERENCE = r"(?:that|(?:\w+ )?which|whose|where|whereby|\w+ed (?:by|from|of|to|with)) "
_CALLED = r"(?:is|are) (?:called|known as|termed|referred to as)"
# Each with the Polish case of its term.
_PATTERNS: dict[Language, list[tuple[str, str]]] = {
    "en": [
        (rf"{_SUBJECT} (?:(?:is|are) defined as|refers to) (?P<meaning>.+)", ""),
        (rf"{_SUBJECT} is (?P<meaning>(?:an?|the) (?:[\w,-]+ ){{1,4}}{_DIFFERENCE}.+)", ""),
        (rf"{_SUBJECT} are (?P<meaning>(?:[\w,-]+ ){{0,3}}\w+(?<!time)s {_DIFFERENCE}.+)", ""),
        (rf"(?P<before>(?:The|An?|When) .+?) {_CALLED} {_SUBJECT}", ""),
    ],
    "pl": [
        (rf"{TERM}{ASIDE}(?: [–—-])? (?:jest to|są to|to) (?P<meaning>.+)", "nominative"),
        (rf"(?P<before>.+?) (?:nazywamy|nazywa się|(?:jest|są) nazywan\w+) {TERM}{ASIDE}", "instrumental"),
        (rf"(?P<before>.+?) (?:nosi nazwę|określa się mianem) {TERM}{ASIDE}", "genitive"),
    ],
}
# A plain "is" may say anything of "the" thing. It defines a marked term, or a whole kind: "A joint is…".
_PLAIN = re.compile(rf"{_SUBJECT} (?:is|are) (?P<meaning>(?:an?|the) .+)")
# Bold is also emphasis. A term is the sentence's subject, or is introduced by name.
_BEFORE_A_TERM = re.compile(r"(?:^(?:The |An? )?|\b(?:called|known as|termed|tzw\.|zwan\w+) (?:the |an? )?)$")


def definition(sentence: Sentence) -> Fact | None:
    text = sentence.text.removesuffix(".")
    for pattern, case in _PATTERNS[sentence.language]:
        if found := re.fullmatch(pattern, text):
            return _stated(sentence, found, case, merit=2)
    if (found := _PLAIN.fullmatch(text)) and (_is_marked(found["term"], sentence) or text[:4] != "The "):
        return _stated(sentence, found, "", merit=1)
    return _in_bold(sentence) or _under_its_name(sentence)


def _is_marked(term: str, sentence: Sentence) -> bool:
    return term in sentence.bold or roots(term) == roots(sentence.topic)


def _stated(sentence: Sentence, found: re.Match[str], case: str, merit: float) -> Fact | None:
    term, meaning = found["term"], found.groupdict().get("meaning")
    if not sentence.text[0].isupper() or (meaning and not is_a_meaning(meaning, sentence.language)):
        return None
    card = (term[0].upper() + term[1:], meaning) if meaning else None
    return _with_a_gap(
        sentence, term, found.start("term"), case, merit + 1.5 * _is_marked(term, sentence), card
    )


def _in_bold(sentence: Sentence) -> Fact | None:
    if len(sentence.bold) != 1 or not sentence.is_whole or not re.fullmatch(TERM, term := sentence.bold[0]):
        return None
    start = sentence.text.find(term)
    if not _BEFORE_A_TERM.search(sentence.text[:start]) or not re.match(
        r",? \(?\w|\.$", sentence.text[start + len(term) :]
    ):
        return None
    case = "" if sentence.language == "en" else f"ends in {term[-1]}" if start else "nominative"
    return _with_a_gap(sentence, term, start, case, 2, None)


def _with_a_gap(
    sentence: Sentence, term: str, start: int, case: str, merit: float, card: tuple[str, str] | None
) -> Fact | None:
    before = re.sub(r"\b([Aa])n? $", r"\1(n) ", sentence.text[:start]) if not case else sentence.text[:start]
    # The aside goes with the term, since a synonym or an abbreviation would give it away.
    after = re.sub(f"^{ASIDE}", "", sentence.text[start + len(term) :])
    rest = roots(before + after)
    if not is_a_term(term, sentence.language) or roots(term) <= rest or len(rest) < FEWEST_CLUES:
        return None
    is_plural = re.search(r"(?:[^sui]s|ae)$", term.partition(" of ")[0])
    form = case or ("plural" if is_plural else "singular")
    return Fact(sentence, before + GAP + after, term, form, merit, card)


def _under_its_name(sentence: Sentence) -> Fact | None:
    """A slide titled "Chronic pain" that opens with "Pain that lasts…"."""
    term, meaning = sentence.topic, sentence.text.removesuffix(".")
    if not (sentence.passage.heading and re.fullmatch(TERM, term) and is_a_term(term, sentence.language)):
        return None
    opening = re.match(
        rf"(?:An? (?:(?!is )[\w-]+ ){{1,3}}|{re.escape(words(term)[-1])} ){_DIFFERENCE}", meaning, re.I
    )
    if not opening or not sentence.passage.text.startswith(sentence.quote) or roots(term) <= roots(meaning):
        return None
    return Fact(
        sentence,
        ASK_FOR_TERM[sentence.language].format(meaning),
        term,
        ENTRY,
        PLAINLY_MARKED,
        (term, meaning),
    )
