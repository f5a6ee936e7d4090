"""Counts from 1 to 99, as they are spelt in English, German, French and Italian."""

from steward.core.text import fold

_UNITS = {
    "en": (
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
        "sixteen seventeen eighteen nineteen"
    ),
    "de": (
        "ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn "
        "sechzehn siebzehn achtzehn neunzehn"
    ),
    "fr": (
        "un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize "
        "dix-sept dix-huit dix-neuf"
    ),
    "it": (
        "uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici "
        "sedici diciassette diciotto diciannove"
    ),
}
_TENS = {
    "en": "twenty thirty forty fifty sixty seventy eighty ninety",
    "de": "zwanzig dreissig vierzig fünfzig sechzig siebzig achtzig neunzig",
    "fr": "vingt trente quarante cinquante soixante septante huitante nonante",
    "it": "venti trenta quaranta cinquanta sessanta settanta ottanta novanta",
}
ARTICLES = ("a", "an", "another", "ein", "eine", "einen", "un", "une", "uno", "una")


def _compound(language: str, ten: str, unit: str) -> str:
    match language:
        case "de":
            return f"{unit}und{ten}"
        case "it":
            return (ten[:-1] if unit[0] in "uo" else ten) + unit
    return f"{ten}-et-un" if unit == "un" else f"{ten}-{unit}"


def _spellings() -> dict[str, int]:
    counts = dict.fromkeys((*ARTICLES, "eins"), 1)
    counts |= dict.fromkeys(("a couple of", "a pair of", "une paire de", "un paio di"), 2)
    for language, words in _UNITS.items():
        units = words.split()
        counts |= {word: count for count, word in enumerate(units, 1)}
        for tens, ten in enumerate(_TENS[language].split(), 2):
            counts[ten] = 10 * tens
            counts |= {
                _compound(language, ten, unit): 10 * tens + count for count, unit in enumerate(units[:9], 1)
            }
    for word, count in list(counts.items()):
        plain = word.replace("ü", "ue").replace("ö", "oe")
        counts |= dict.fromkeys(
            (plain, word.replace("-", " "), word.replace("ssig", "ßig"), word.replace("itre", "itré")), count
        )
    return counts


_COUNTS = _spellings()
_FOLDED = {fold(word): count for word, count in _COUNTS.items()}

COUNT = rf"\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))}"


def value(written: str) -> int | None:
    return int(written) if written.isdecimal() and len(written) < 4 else _FOLDED.get(fold(written))
