"""Sentences that give a measurement. Their wrong answers are other numbers."""

import re
import zlib
from collections.abc import Iterator

from steward.study.documents.language import is_few, roots, word_set, words
from steward.study.generation.rules.facts import GAP, Fact, Sentence

LONGEST_STEM = 160

_NUMBER = r"\d{1,3}(?:[.,]\d{1,2})?|\d{4}"
_UNITS = r"""
    % °C mm.?Hg mmol/[lL] mg/d[lL] m[lLgmVs] µ[gm] nm cm km² km/h k[gm] [gml] ha kcal
    percent liters? grams? seconds? minutes? hours? days? weeks? months? years? beats bones pairs
    procent litr\w* metr\w* kilometr\w* tony? sekundy? minuty? godziny? dni tygodni\w? miesi\w+ lata?
    uderze\w+ kości pary? kręg\w+ chromosom\w+ gatunk\w+
"""
# Only these may come between the verb and the gap. After "over" or "ponad", a smaller number is true too.
# The verbs are in the present: what something once measured belongs to a story.
_MEASUREMENT = re.compile(
    r"(?P<subject>[^\d,;:]+?) (?:is|are|lasts?|weighs?|measures?|averages?|contains?|consists? of|takes?|has"
    r"|wynosi|wynoszą|(?:trwa|przeżywa|osiąga|zawiera)(?:ją)?|waż[yą]|mierz[yą]|licz[yą]|stanowią?"
    r"|składa się z|ma|mają|żyj[eą])"
    r"(?: (?:about|approximately|around|roughly|normally|typically|usually"
    r"|około|ok\.|średnio|przeciętnie|głębokość|szerokość|temperaturę|zazwyczaj|zwykle|długość|wysokość"
    r"|średnicę|masę|powierzchnię))* "
    rf"(?P<answer>(?P<from>od )?(?P<low>{_NUMBER})(?:(?P<to> ?[–-] ?| to | do )(?P<high>{_NUMBER}))?(?(from)"
    r"(?(to)|$))"
    rf"(?P<unit> ?(?:{'|'.join(_UNITS.split())})))(?![\w/])(?: \([^()]*\))?(?P<rest>[^\d;]*?)"
    r"(?:[,;] .*\d.*)?\."
)
_HOLDING = re.compile(r"\b(?:ma|mają|has) (?:\w+ )?[\d,.]+ ?(?:%|procent|percent)")
_NO_SUBJECT = word_set("at by for in of on with dla do na od po pod przy u w we z za ze")


def measurements(sentence: Sentence) -> Iterator[Fact]:
    if len(sentence.text) > LONGEST_STEM or not sentence.is_whole or not sentence.stands_alone:
        return
    found = _MEASUREMENT.fullmatch(sentence.text)
    if not found or words(found["subject"])[0] in _NO_SUBJECT or "ąc " in found["subject"]:
        return
    # Who holds what share is of the moment, and a Polish rate or time "of doing" names no doer.
    if _HOLDING.search(sentence.text) or " się" in found["subject"]:
        return
    stem = f"{sentence.text[: found.start('answer')]}{GAP}{found['rest']}."
    if sentence.topic and not roots(found["subject"]) & roots(sentence.topic):
        stem = f"{sentence.topic}: {stem}"
    distractors = tuple(_scaled(found, sentence.language == "pl"))
    yield Fact(sentence, stem, found["answer"], 2.3 - len(stem) / 200, "measurement", distractors=distractors)


def _scaled(found: re.Match[str], is_polish: bool) -> Iterator[str]:
    """The same measurement, clearly larger or smaller, and about as round as the true one."""
    written = [end.replace(",", ".") for end in (found["low"], found["high"]) if end]
    ends = [float(end) for end in written]
    decimals = max(len(end.partition(".")[2]) for end in written)
    step = next(
        (size for size in (100, 10, 5) if all(end % size == 0 and end > 2 * size for end in ends)),
        0.1**decimals,
    )
    unit = found["unit"].strip()
    factor = max(1.45, 1.2 * ends[-1] / (ends[0] or 1))
    taken = [ends]
    for power in steps_away(found.string):
        scaled = [round(end * factor**power / step) * step for end in ends]
        if is_polish and len(unit) > 2 and unit.isalpha() and not (decimals or found["from"]):
            # The noun's ending must still agree: "3 lata", but "5 lat".
            agreeing = (
                add for add in (0, 1, -1) if is_few(round(scaled[-1]) + add) == is_few(round(ends[-1]))
            )
            scaled[-1] += next(agreeing, -scaled[-1])
        overlaps = any(scaled[0] <= other[-1] and other[0] <= scaled[-1] for other in taken)
        impossible = unit in ("%", "percent", "procent") and scaled[-1] >= 100
        is_a_quantity = scaled[0] > (0 if decimals else 1) and scaled == sorted(set(scaled))
        if is_a_quantity and not (overlaps or impossible):
            taken.append(scaled)
            numbers = (f"{end:.{decimals}f}".replace(".", "," if is_polish else ".") for end in scaled)
            yield (found["from"] or "") + (found["to"] or "").join(numbers) + found["unit"]


def steps_away(seed: str) -> list[int]:
    """Which side of the true number gets more varies, or a middle one would always be right."""
    below = zlib.crc32(seed.encode()) % 4
    first = [*range(-below, 0), *range(1, 4 - below)]
    return [*first, *(step for step in (-1, 1, -2, 2, -3, 3, 4) if step not in first)]
