"""What lets a student guess an answer, or casts doubt on the key. These are flagged, and not refused."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from steward.core.i18n.messages import _
from steward.core.text import fold
from steward.study.documents.language import FUNCTION_WORDS, is_a_form_of, roots, words

WORKED_OUT = _("The answer is not in the quote, but can be worked out from its numbers. Check it.")

_CATCH_ALL = re.compile(
    r"(all|none|both|neither) of (the above|these|them)|(all|none) the above"
    r"|(wszystkie|zadn[ae]|zaden|wszystko)( odpowiedzi)? (z |sa )?(powyzsz|wyzej|wymienion|podanych"
    r"|prawidlow|poprawn)"
)
_BY_LETTER = re.compile(
    r"(both |odpowiedzi |prawidlowe )*[a-e](, [a-e])* (and|i|oraz) [a-e]( (are|sa) \w+)?\.?$"
)
_BY_PLACE = re.compile(
    r"\b[a-e1-5]\)?(,|\+| ?(and|or|i|oraz|lub|ani|&|\+)) ?[a-e1-5]\b|^[a-e][.)] |above|powyz|wyzej"
    r"|\b(odp\w*\.?|answers?|options?) [a-e1-5]\b"
)
_A_LETTER = re.compile(r"\b[B-E]\b|(?<=\w )A\b|\b[A-Ea-e]\)|^A[.,:]")
_NEGATIVE = re.compile(r"\b(not|except|false|incorrect|nie (jest|sa|nalezy)|z wyjatkiem|oprocz|falszyw\w+)\b")
_ABSOLUTE = re.compile(r"\b(always|never|zawsze|nigdy|wylacznie)\b")
_ARTICLE_BEFORE_GAP = re.compile(r"\b(an?) ?(_+\W*|:|…|\.\.\.)$")
_RANGE = re.compile(r"(\d+(?:[.,]\d+)?) ?[-–] ?(\d+(?:[.,]\d+)?)")


def is_catch_all(option: str) -> bool:
    return bool(_CATCH_ALL.match(fold(option)))


def names_other_options(option: str) -> bool:
    return bool(_BY_LETTER.match(fold(option)))


def depends_on_order(options: Sequence[str], explanation: str) -> bool:
    """An option or the explanation may point at another by its place. In doubt, it is taken to."""
    pointing = (_BY_PLACE.search(fold(each)) for each in options if not is_catch_all(each))
    return any(pointing) or bool(_A_LETTER.search(explanation))


def is_a_doubt(flag: str) -> bool:
    """And not a give-away. A saved flag is its English text."""
    return flag == WORKED_OUT or flag.startswith(_rivalled("\0").partition("\0")[0])


def _rivalled(option: str) -> str:
    return _("The quote supports “{option}” better than the answer marked right.", option=option)


def doubts(stem: str, key: str, wrong: Sequence[str], quote: str) -> Iterator[str]:
    """Options are weighed by the words that tell them apart. A negative stem's quote rightly names others."""
    if _NEGATIVE.search(fold(stem)) or is_catch_all(key) or names_other_options(key):
        return
    quoted = set(words(fold(quote)))

    def support(option: str, rival: str) -> float:
        own = set(words(fold(option))) - set(words(fold(f"{rival} {stem}"))) - FUNCTION_WORDS
        return sum(any(is_a_form_of(word, each) for each in quoted) for word in own) / (len(own) or 1)

    for option in wrong:
        if support(option, key) > max(support(key, option), 0.5):
            yield _rivalled(option)
            return


def flaws(stem: str, key: str, wrong: Sequence[str]) -> Iterator[str]:
    if any(is_catch_all(option) or names_other_options(option) for option in (key, *wrong)):
        yield _('An option such as "all of the above" rewards partial knowledge.')
    elif len(key) > max(1.5 * max(map(len, wrong)), 15):
        yield _("The right answer is far longer than the others.")
    if _NEGATIVE.search(fold(stem)):
        yield _("The question is negative, which is easy to misread.")
    if any(_ABSOLUTE.search(fold(option)) for option in wrong) and not _ABSOLUTE.search(fold(key)):
        yield _('Only wrong answers have words such as "always" or "never".')
    in_stem = {root for root in roots(stem) if len(root) > 3}
    if in_stem & roots(key) - roots(" ".join(wrong)):
        yield _("A word of the question is repeated only in the right answer.")
    if (
        _ARTICLE_BEFORE_GAP.search(stem)
        and len({fold(option)[:1] in "aeiou" for option in (key, *wrong)}) > 1
    ):
        yield _('"A" or "an" before the gap rules some answers out.')
    spans = sorted(
        [float(end.replace(",", ".")) for end in found.groups()]
        for option in (key, *wrong)
        if (found := _RANGE.match(option))
    )
    if any(lower[1] > higher[0] for lower, higher in pairwise(spans)):
        yield _("The ranges in the answers overlap.")
