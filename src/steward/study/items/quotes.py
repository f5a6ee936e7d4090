"""Finding a quote in its source. What is returned is always the source's own text."""

import re
import unicodedata
from collections.abc import Iterable

from steward.study.documents.language import roots, sentences
from steward.study.documents.tables import subject_of
from steward.study.library.contents import Passage
from steward.study.results import Source

FEWEST_WORDS = 3
LONGEST_QUOTE = 600

# What copying changes without changing the meaning: spacing, emphasis, quotation marks, hyphens in words.
_IGNORED = re.compile(r"[\s*_`\"'„“”‘’«»\xad]+|(?<=[^\W\d_])-(?=\s*[^\W\d_])")
_DASHES = str.maketrans("–—−‑İ", "----i")


def find_quote(quote: str, passages: Iterable[Passage]) -> Source | None:
    wanted = squeezed(unicodedata.normalize("NFC", quote)).strip(".…")
    for passage in passages if wanted else ():
        if wanted in (text := squeezed(passage.text)):
            ignored = {
                place for gap in _IGNORED.finditer(_plain(passage.text)) for place in range(*gap.span())
            }
            places = [place for place in range(len(passage.text)) if place not in ignored]
            for found in re.finditer(re.escape(wanted), text):
                start, end = places[found.start()], places[found.end() - 1] + 1
                # "5 mg" is not in "15 mg", nor "typical" in "atypical".
                if not (passage.text[start - 1 : start].isalnum() or passage.text[end : end + 1].isdigit()):
                    if passage.text.count("**", start, end) % 2:
                        start -= 2 * passage.text.endswith("**", 0, start)
                        end += 2 * passage.text.startswith("**", end)
                    is_exact = quote.strip() in passage.text
                    return Source.of(passage, quote.strip() if is_exact else passage.text[start:end])
    return None


def best_quote(claim: str, passage: Passage) -> Source:
    """The sentence that shares most with the claim, where words that are rare in the passage count more."""
    if subject_of(passage.text):
        return Source.of(passage, passage.text)  # A cell means nothing without its row.
    wanted = roots(claim)
    shared = {sentence: wanted & roots(sentence) for sentence in sentences(passage.text)}
    uses = {root: sum(root in each for each in shared.values()) for root in wanted}
    best = max(shared, key=lambda sentence: sum(uses[root] ** -0.5 for root in sorted(shared[sentence])))
    return Source.of(passage, best if len(best) <= LONGEST_QUOTE else best[:LONGEST_QUOTE].rsplit(" ", 1)[0])


def support_for(claim: str, passages: Iterable[Passage]) -> Source | None:
    """The closest sentence of all, if it holds at least half of the claim's words."""
    wanted = roots(claim)
    closest = sorted(passages, key=lambda passage: -len(wanted & roots(passage.text)))[:5]
    quotes = (best_quote(claim, passage) for passage in closest)
    best = max(quotes, key=lambda source: len(wanted & roots(source.quote)), default=None)
    return best if best and wanted and 2 * len(wanted & roots(best.quote)) >= len(wanted) else None


def _plain(text: str) -> str:
    """As long as the text: "İ" is the one letter that grows in lower case."""
    return text.translate(_DASHES).lower()


def squeezed(text: str) -> str:
    """In the form in which quotes are compared."""
    return _IGNORED.sub("", _plain(text))
