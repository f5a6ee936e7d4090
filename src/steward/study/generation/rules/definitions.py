"""Sentences that define a term, in the ways that textbooks and lecture notes do."""

import re
from collections.abc import Iterator

from steward.core.text import fold
from steward.study.documents.language import FUNCTION_WORDS, roots, word_set, words
from steward.study.generation.rules.facts import GAP, LONGEST_SENTENCE, Fact, Sentence, leans
from steward.study.generation.rules.kinds import genus_of

_WORD = r"[^\W\d_][\w’'-]*"
_TERM = rf"(?P<term>{_WORD}(?: {_WORD}){{0,3}}?)"
_ASIDE = r"(?: \([^()]{1,80}\)|, (?:or|also called|also known as|czyli|inaczej) [^,]{1,50},)?"
_ARTICLE = r"(?:(?P<article>[Tt]he|[Aa]n?) )?"
_VERBS = """
    attach carr connect contain control convert cover drain form innervat lie produc protect pump receiv
    regulat releas secret separat stimulat stor suppl transport
"""

_ENTRY = re.compile(rf"{_TERM}{_ASIDE}(?: [–—-]|:) (?P<meaning>.{{15,}}?)[.;,]?")
_BOLD = re.compile(r"\*\*([^\W\d_][\w ’'-]{2,40})\*\*")
# Each pattern, its merit, and the Polish case of its term.
_PATTERNS = {
    "en": [
        (rf"{_ARTICLE}{_TERM}{_ASIDE} (?:(?:is|are) defined as|refers to) (?P<meaning>.+)\.", 3, ""),
        (rf"{_ARTICLE}{_TERM}{_ASIDE} (?:is|are) (?P<meaning>(?:an?|the) .+)\.", 3, ""),
        (rf"{_ARTICLE}{_TERM}{_ASIDE} are (?P<meaning>(?:[\w,-]+ ){{0,3}}\w+s (?:that|which) .+)\.", 3, ""),
        (
            rf"(?P<meaning>.+?)(?<!often)(?<!also)(?<!sometimes) (?:called|known as|termed|referred to as) "
            rf"{_ARTICLE}{_TERM}(?: \([^()]+\))?(?:,? or [\w -]{{1,30}})?(?P<tail>, .+| that .+)?\.",
            2.5,
            "",
        ),
        (rf"{_ARTICLE}{_TERM}{_ASIDE} (?P<does>(?:{'|'.join(_VERBS.split())})(?:i?es|[esy])? .+)\.", 1, ""),
    ],
    "pl": [
        (rf"{_TERM}{_ASIDE}(?: [–—-])? (?:jest to|są to|to|oznacza) (?P<meaning>.+)\.", 3, "nominative"),
        (
            rf"{_TERM}{_ASIDE} (?:jest|są) (?P<meaning>(?:\w+(?:ym|im|ą|mi) ){{0,2}}\w+(?:em|ą|ami) .+)\.",
            2.5,
            "nominative",
        ),
        (
            rf"(?P<meaning>.+?) (?:nazywamy|nazywa się|(?:jest |są )?(?:nazywan|zwan)\w{{1,3}}(?: jest"
            r"| są)?) "
            rf"{_TERM}(?: \([^()]+\))?\.",
            2.5,
            "instrumental",
        ),
        (rf"(?P<meaning>.+?) (?:nosi nazwę|określa się mianem) {_TERM}(?: \([^()]+\))?\.", 2.5, "genitive"),
        (
            rf"{_TERM}{_ASIDE} (?P<does>(?:hamuje|leży|łączy|obniża|oddziela|odpowiada za|pobudza|podwyższa"
            r"|produkuje"
            r"|reguluje|składa się z|unerwia|wydziela|wytwarza|zaopatruje|zmniejsza|znajduje się"
            r"|zwiększa) .+)\.",
            1,
            "nominative",
        ),
    ],
}
# A phrase with one of these points at something, and names nothing.
_NO_TERM = word_set("""
    adjacent adult advantage all answer any author benefit best cause certain common date difference different
    each active example exception inside larger outside single smaller effect entire every fact few first
    human individual paired resulting specific function general goal good important just key largest last main
    major more most name no note number often only outcome part point primary problem purpose question reason
    remaining result role same several simple source step term thing three tip two type typical very way word
    second third
    autor autorem bardzo cecha cel celem czesto data definicja efektem glowna glowny glownym jeden jedna
    jednym kazdy leczenie mozna najczesciej nazwa objawy obecnie odpowiedz pierwsza pierwszy podstawa problem
    przyczyna przyczyny przyklad przykladem pytanie skutkiem temat termin uwaga wazne wniosek wszystko
    wyjatkiem wynik zrodlo dzis jesli jezeli dzisiaj glowne obok ponizej powyzej wewnatrz wokol wyniki zwykle
""")
_ADJECTIVE = re.compile(r"\w+(?:ior|ial|tal|ral|ous|ly)")
_POLISH_ADVERBS = word_set(
    "bardzo czesto jeszcze moze niestety oczywiscie okolo tylko wlasnie zapewne zwykle"
)
_POLISH_VERB = re.compile(r"(?:[aiyeę]ł[aoy]?|[aiy]li|uje|ują|ają|[oa]n[oe]|ąc|(?<!oś|ęś|ół)ć|ł[aoy]?by)$")
_ASK_FOR_TERM = {"en": "Which term means “{}”?", "pl": "Które pojęcie oznacza „{}”?"}


def definitions(sentence: Sentence) -> Iterator[Fact]:
    """At most one. A sentence that cannot stand alone still gives a term, for a wrong answer."""
    text = sentence.text
    if len(text) > 2 * LONGEST_SENTENCE:
        return
    for pattern, merit, case in _PATTERNS[sentence.language] if sentence.is_whole else []:
        if (found := re.fullmatch(pattern, text)) and _is_term(found["term"], sentence):
            if fact := _from_pattern(sentence, found, merit, case):
                yield fact
            return
    entry = _ENTRY.fullmatch(text)
    if entry and _is_term(entry["term"], sentence) and _opens_a_line(sentence):
        term, meaning = entry["term"], entry["meaning"]
        if (sentence.language == "pl" and not _is_a_noun_phrase(meaning)) or roots(term) <= roots(meaning):
            return
        if leans(meaning, sentence.language):
            return
        if meaning[0].isdigit():
            # "Dose: 5 mg" defines nothing. It says something of what is named above it.
            if subject := _subject_above(sentence):
                front = f"{subject}: {term}"
                yield Fact(sentence, front, term, 3, f"value of {term}", card=(front, meaning))
            return
        stem = _ASK_FOR_TERM[sentence.language].format(meaning)
        yield Fact(
            sentence, stem, term, 3, "entry", genus_of(meaning, sentence.language), card=(term, meaning)
        )
    elif len(bold := _BOLD.findall(sentence.quote)) == 1 and sentence.is_whole and text.count(bold[0]) == 1:
        stem = re.sub(rf"\b([Aa])n? {GAP}", rf"\1(n) {GAP}", text.replace(bold[0], GAP))
        form = _number(bold[0]) if sentence.language == "en" else f"ends in {bold[0][-1]}"
        yield Fact(sentence, stem, bold[0], 2, form)


def _from_pattern(sentence: Sentence, found: re.Match[str], merit: float, case: str) -> Fact | None:
    text, term, parts = sentence.text, found["term"], found.groupdict()
    meaning = parts.get("meaning") or parts["does"]
    if len(roots(meaning) - roots(term)) < 3 or roots(term) <= roots(meaning):
        return None
    if case == "nominative" and "meaning" in parts and not _is_a_noun_phrase(meaning):
        return None
    before = text[: found.start("term")]
    if sentence.language == "en":
        before = re.sub(r"\b([Aa])n? $", r"\1(n) ", before)
    # The aside goes with the term, since a synonym or an abbreviation would give it away.
    after = re.sub(f"^{_ASIDE}", "", text[found.end("term") :])
    if "meaning" in parts and found.start("meaning") == 0:
        after = f"{parts.get('tail') or ''}."
    is_defined = "meaning" in parts and found.start("meaning") > found.start("term")
    card = (term[0].upper() + term[1:], meaning) if is_defined and merit == 3 else None
    # In "…by a membrane called the pericardium", the genus stands last.
    names_last_word = "tail" in parts and not meaning.endswith((" is", " are"))
    genus = words(meaning)[-1] if names_last_word else genus_of(parts.get("meaning", ""), sentence.language)
    is_a_class = (parts.get("article") or "").lower() in ("a", "an")
    return Fact(sentence, before + GAP + after, term, merit, case or _number(term), genus, card, is_a_class)


def _is_term(term: str, sentence: Sentence) -> bool:
    found = words(fold(term))
    inner_links = {"of"} if len(found) > 2 and "of" not in (found[0], found[-1]) else set()
    # In "vitamin A" and "type I", the last word is a label.
    named = found[:-1] if re.search(r" [A-Z]$", term) else found
    if (
        len(term) < 3
        or _ADJECTIVE.fullmatch(term)
        or (set(named) - inner_links) & (FUNCTION_WORDS | _NO_TERM)
    ):
        return False
    return sentence.language == "en" or not any(map(_POLISH_VERB.search, words(term)))


def _is_a_noun_phrase(meaning: str) -> bool:
    """For Polish, in which "Zadanie to wykonano…" and "Pomaga to tylko…" define nothing."""
    opening = words(meaning.partition(",")[0])[:3]
    if not opening or fold(opening[0]) in FUNCTION_WORDS | _POLISH_ADVERBS:
        return False
    return not any(_POLISH_VERB.search(word) or word in ("jest", "nie", "ma", "się") for word in opening)


def _opens_a_line(sentence: Sentence) -> bool:
    return f"\n{sentence.quote}" in f"\n{sentence.passage.text}"


def _subject_above(sentence: Sentence) -> str:
    """The nearest line that is only a name, or else the heading."""
    above = sentence.passage.text.partition(sentence.quote)[0].splitlines()
    names = (name for line in reversed(above) if re.fullmatch(_TERM, name := line.strip("*_: ")))
    return next(names, sentence.topic)


def _number(term: str) -> str:
    head = term.partition(" of ")[0].lower()
    return "plural" if re.search(r"(?:[^sui]s|ae|[^t]i)$", head) else "singular"
