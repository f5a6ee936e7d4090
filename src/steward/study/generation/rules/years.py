"""Sentences that date a milestone. Their wrong answers are other years."""

import re
from collections.abc import Iterator

from steward.core import clock
from steward.study.documents.language import FUNCTION_WORDS, WORD, words
from steward.study.generation.rules.facts import GAP, LONGEST_SENTENCE, Fact, Sentence, leans
from steward.study.generation.rules.measurements import steps_away

LONGEST_STEM = 150

_MONTH = "(?:stycz|lut|mar|kwiet|maj|czerw|lip|sierp|wrze|paździer|listopad|grud)[a-zś]+"
_DATED = re.compile(
    r"(?P<before>(?:[^,;:()]+ )??)(?<!\bz )(?<![Oo]d )(?<![Dd]o )"
    rf"(?:[Ww]e? (?:roku |{_MONTH} )?|\d\d? {_MONTH} |[Ii]n )(?P<year>1\d{{3}}|20\d\d)(?: roku| r\.?)?"
    r"(?P<after>(?:,? [^,;:()]+?)?)(?:, (?:a|któr\w+|gdzie|co) .+)?\.?"
)
# What changed something for good. A match that took place or a prize that was won is trivia.
_MILESTONES = """
    beatyfik erygo kanoniz koronow odkry opatent opisa opracow otwar otworz powoła proklam przyłącz ratyfik
    uchwal ukoronow uruchom ustanow utworz włącz wpisa wprowadz wybudow wyizolow wynal wznie zaanekt założ
    zbudow zburz nada zawar ufund zlikwid znie zsyntet opublikow odbudow podpisa przemianow ukończ zalegaliz
"""
_PAST = r"\w{0,6}(?:ł[aoy]?|li|[nt][aeoy])\b"
_MILESTONE = re.compile(
    rf"\b(?:(?:{'|'.join(_MILESTONES.split())}){_PAST}|niepodległość|prawa miejskie|Nobla"
    r"|rozpoczęto budowę|dokonano (?:\w+ )?otwarcia|oddan[aeoy] do użytku|zmieniono nazwę"
    r"|(?:powstał|wybuchł|zmarł|urodził|ukazał)[aoy]?\b"
    r"|(?:founded|discovered|invented|introduced|established|described|isolated|published|born|died)\b)"
)
_SECOND_EVENT = re.compile(r" (?:i|a|oraz) (?=(?:\w+ )?\w+ł[aoy]?\b).+")
_FILLER = re.compile(r"\b(?:bowiem|jednak|natomiast|ostatecznie|również|także|też|zaś) ", re.IGNORECASE)
_UNCLEAR = re.compile(r" (?:po|to|and|after) |\d{4}| (?:i|a|oraz|z|od|do)$")
_COMING_TO_BE = ("powstał", "wybuchł", "ukazał")
# One more of something is no milestone, and nor are a model's details.
_MINOR = re.compile(r"\b(?:now|[Tt]rzec|[Cc]zwart|[Pp]iąt|limitowan)\w{1,3}\b|\d")


def years(sentence: Sentence) -> Iterator[Fact]:
    """Only from a clause that tells of one event, and names who or what it happened to."""
    found = _DATED.fullmatch(sentence.text) if len(sentence.text) <= LONGEST_SENTENCE else None
    if not found or not sentence.is_whole or _SECOND_EVENT.search(f"{found['before']} "):
        return
    event = _FILLER.sub(
        "", found["before"] + _SECOND_EVENT.sub("", found["after"]).lstrip(", ") + " "
    ).strip()
    milestone = _MILESTONE.search(event)
    if not milestone or _UNCLEAR.search(event) or _MINOR.search(event) or len(event) > LONGEST_STEM:
        return
    is_clear = _names_its_topic(event, sentence.topic) or _has_its_own_subject(event, milestone)
    if not is_clear or leans(event if sentence.language == "pl" else sentence.text, sentence.language):
        return
    if sentence.language == "en":
        stem = sentence.text.replace(found["year"], GAP)
    else:
        is_name = not found["before"] or f" {event.split()[0]}" in sentence.passage.text.replace(". ", ".")
        is_name |= len(words(sentence.topic)) > 1 and event.startswith(sentence.topic)
        stem = f"W którym roku {event if is_name else event[0].lower() + event[1:]}?"
    if sentence.topic.partition(" (")[0].lower() not in stem.lower():
        stem = f"{sentence.topic}: {stem}"
    merit = 2.2 + 0.2 * ("pierwsz" in event) - len(stem) / 200
    year, this_year = int(found["year"]), clock.now().year
    # The longer ago, the less a year or two matters.
    gap = 3 + max(this_year - year, 0) // 40
    others = (year + steps * gap + steps % 2 for steps in steps_away(event))
    distractors = tuple(str(other) for other in others if other <= max(this_year, year))
    yield Fact(sentence, stem, str(year), merit, "year", distractors=distractors)


def _has_its_own_subject(event: str, verb: re.Match[str]) -> bool:
    """As in "kościół został zbudowany" and "powstał kościół". "Utworzono obwód" needs none."""
    before, after = words(event[: verb.start()]), words(event[verb.end() :])
    if verb[0].split()[0].endswith(("ono", "ano", "to")) or verb[0].startswith(_COMING_TO_BE):
        after = [word for word in after if word != "się"]
        return len(after) > 1 and after[0] not in FUNCTION_WORDS
    is_passive = len(before) > 1 and before[-1].startswith("został")
    return is_passive and before[0] not in FUNCTION_WORDS


def _names_its_topic(event: str, topic: str) -> bool:
    """By a capitalised word of the heading, in the heading's own form, which in Polish is the subject's."""
    names = {word for word in WORD.findall(topic.partition(" (")[0]) if word[0].isupper() and word[2:]}
    return bool(names.intersection(WORD.findall(event)))
