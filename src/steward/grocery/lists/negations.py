"""The many ways in which a list says "not": "no nuts please", "Ada can't have dairy", "allergies: egg"."""

import re

from steward.grocery.lists.wording import SMALL, word_set
from steward.grocery.products.allergen_words import named_in
from steward.grocery.products.names import words_of

_REFUSAL = re.compile(
    r"\b(?:(?:do not|don['’]?t|never) (?:get|buy|want)|never(?! any)|avoid|skip|minus"
    r"|nothing with|free (?:of|from)|(?:\w+(?: is| are|['’]s) )?(?:allergic|intolerant) to"
    r"|(?:(?:that|which) )(?:do|does)(?: not|n['’]?t) (?:contain|have)"
    r"|(?:(?<=[(,])|(?<=[,-] ))(?:\w+ ){0,2}(?:can['’]?t|can ?not|must not) (?:have|eat|contain))\b"
    r"|(?:^|(?<=[(,])|(?<=[,-] ))(?:food )?allerg(?:y|ies|ens) ?:|\bno:",
    re.IGNORECASE,
)
_ALLERGY = re.compile(
    r"""(?:(?<=[(,])|(?<=[,-]\ ))(?:(?:\w+\ ){1,2}(?:has|have|is|are)\ (?:an?\ )?)?(?:severe\ )?
    (?:((?:tree\ )?[a-z]+(?:(?:\ and\ |\ &\ |/)(?:tree\ )?[a-z]+){0,3})
    [\ -](?:allerg(?:y|ies|ic)|intoleran\w+|safe)
    |co?eliac(?:\ disease)?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ONE = r"(?:tree )?[a-z]+"
_SEVERAL = re.compile(
    rf"\b(not?|without) ({_ONE}(?:, (?!and |n?or ){_ONE}){{0,9}})"
    rf"(?:,? (and|n?or) ({_ONE}))?(?= *(?:[).;!]|$))",
    re.IGNORECASE,
)
_AFTER_THE_UNWANTED = re.compile(
    r"(?<=\w)(?:[.!]| - | (?:for|at|in|because|since|please|pls|thanks|whatsoever)\b).*"
)
_BESIDE_THE_UNWANTED = SMALL | word_set("too any kind one products ingredients traces")
_ONLY_A_NEGATION = re.compile(r"\W*(?:not?|without) ([^:]+)(:.*)?")


def with_plain_negations(text: str) -> str:
    """With "not" for each way to say it, and "or" between the allergens that one "not" covers."""
    is_an_allergy = "allerg" in text.lower()
    text = _ALLERGY.sub(_as_a_negation, _REFUSAL.sub("not", text))
    return _SEVERAL.sub(lambda found: _as_one_negation(found, is_an_allergy), text)


def unwanted_in(text: str) -> list[str]:
    """The things that follow a "not"."""
    things = (
        [word for word in words_of(_AFTER_THE_UNWANTED.sub("", part)) if word not in _BESIDE_THE_UNWANTED]
        for part in re.split(r"\b(?:or|and|nor|not?)\b|[/&]", text)
    )
    return [" ".join(words) for words in things if words]


def allergies_stated(line: str) -> list[str]:
    """Those of a line that is about the whole list: "Ada is allergic to nuts", "NO NUTS:".

    A bare "no eggs" is none, since it may mean that there are none left.
    """
    found = _ONLY_A_NEGATION.fullmatch(with_plain_negations(f"({line}").lower())
    if not found or not (found[2] or "allerg" in line.lower()):
        return []
    unwanted = unwanted_in(found[1].replace(",", " or "))
    # "Seasonal allergy pills" are an item.
    is_beyond_doubt = re.search("allergic to|allergies:", line.lower())
    return unwanted if is_beyond_doubt or all(map(named_in, unwanted)) else []


def _as_one_negation(found: re.Match[str], is_an_allergy: bool) -> str:
    """The commas of "cookies no nuts, milk, eggs" part items. Those of "no nuts, milk or eggs" do not."""
    negation, listed, joint, last = found.groups()
    things = [*listed.split(", "), *filter(None, [last])]
    before = found.string[: found.start()]
    is_closed = (joint or "").lower() in ("or", "nor") or (joint and negation.lower() == "without")
    is_bracketed = before.count("(") > before.count(")")
    if is_an_allergy or ((is_closed or is_bracketed) and all(named_in(each.lower()) for each in things)):
        return f"{negation} {' or '.join(things)}"
    return found[0]


def _as_a_negation(allergy: re.Match[str]) -> str:
    unwanted = allergy[1] or "gluten"
    # Nobody is allergic to the dishwasher of "dishwasher safe".
    is_about_food = not allergy[0].lower().endswith("safe") or named_in(unwanted.lower())
    return f"not {unwanted}" if is_about_food else allergy[0]
