"""What a label says about allergens. In doubt a mention counts, and silence is never read as absence."""

import re
from functools import lru_cache
from typing import NamedTuple

from steward.core.text import fold
from steward.grocery.products.allergen_words import OTHER_FLOUR, named_in

_PHRASE_END = re.compile(r"[,.;:()\[\]{}/*&|•·+\n]+")
_SENTENCE_END = re.compile(r"[.!\n]|(?=\ballergens?:)|[,;] ?(?=contains\b)")
_NOT_FREE = re.compile(r"((?:\bnot|cannot|n't)\b(?! contain).{0,80}?)[ -]free\b")
_PRECAUTION = re.compile(
    r"\b(?:may\b|might\b|can contain|traces? (?:of|amounts)|shared|facilit|equipment|same line|on a line"
    r"|(?:in|on) (?:a|the same) (?:plant|bakery|kitchen|factory)|also (?:process|handle|use)|cross.contac"
    r"|cross.contam|not suitable|guarantee)"
)
_DECLARATION = re.compile(r"\b(?:contains?|allergens?)\b")
_DECLARATION_AMONG_INGREDIENTS = re.compile(
    r"\W*(?:allerg|contains\b(?!.{0,30}(?:%|percent|less|following|or more)))"
)
_DENIAL = re.compile(
    r"(?<!not )\b(?:free (?:from|of)|do(?:es)? not contain|contains? no|made without)\b"
    r"(?:(?!\bcontain|\bbut\b|\bexcept\b|\bwith\b|\bmade\b|;).)*"
)
_ALSO_FREE = re.compile(r"^\W*(?:tree )?\w+ ?(?:&|/|\band\b) ?(?=(?:tree )?\w+[ -]free\W*$)")
_UNNAMED = re.compile(r"\ballergens\b")
_PLACEHOLDER = re.compile(
    r"\W*+(?:(?:for )?ingredients?(?: list| information)?\W*+)?"
    r"(?:(?:please )?(?:see|ask|refer|check|contact)\b"
    r"|(?:n/?a|none|null|unknown|tb[ad]|[\W\d]*+)\W*$|no (?:ingr|info|data)|not (?:av|app|prov|list)|unavail"
    r"|coming soon|var[iy])"
)
_HINTS = ("contain", "allerg", "may ", "facilit", "equipment", "shared", "trace", "also ")
# An imitation bears the name of the real thing. Such a claim outweighs the name, but never the label.
_CLAIMS = [
    (re.compile(claim), allergens)
    for claim, allergens in (
        (r"vegan|plant.based", {"milk", "egg", "fish", "shellfish"}),
        (r"dairy.free|non.?dairy|(?:almond|oat|soy|coconut|cashew)milk(?! (?:&|and|\+) dairy)", {"milk"}),
        (r"(?:gluten|wheat|grain).?free", {"wheat"}),
        (r"egg.?(?:free|less)", {"egg"}),
    )
]
_BOTH_FREE = re.compile(r"\bpeanut (?:&|and) (?=(?:tree )?nut[ -]free\b)")
# No list has every cheese and fish, but the store knows where it put them.
_SHELVES = {
    "milk": r"> [^>]*\b(?:cheeses?|mozzarella)\b(?! compliments| toppings| tools)",
    "fish": r"^seafood > (?:[^>]*\b(?:fish|salmon)\b|.* > smoked$)|> (?:fish sticks|canned tuna)",
    "shellfish": r"^seafood > (?:shellfish|lobster|shrimp|scallops)",
}


class Statement(NamedTuple):
    declared: frozenset[str]
    precautionary: frozenset[str]
    unspecified: bool
    """It warns of allergens and names none."""


class Findings(NamedTuple):
    statuses: dict[str, str]
    source: str | None
    """`statement`, `ingredients`, or None when the label offers neither."""
    unspecified: bool


def findings_in(warnings: str, ingredients: str) -> Findings:
    listed, appended = _without_statements(fold(ingredients))
    declared, precautionary, unspecified = _statement(f"{warnings}\n{appended}")
    # Of several statuses for one allergen, the one that is set last stands.
    statuses = dict.fromkeys(precautionary, "precautionary")
    statuses.update(dict.fromkeys(_named(listed), "ingredient"))
    statuses.update(dict.fromkeys(declared, "declared"))
    # "May contain" alone does not say what a product does contain.
    if declared:
        return Findings(statuses, "statement", unspecified)
    return Findings(statuses, None if _PLACEHOLDER.match(listed) else "ingredients", unspecified)


def findings_for(name: str, warnings: str, ingredients: str, tags: str, category: str = "") -> Findings:
    """The label's findings, and what the name and the shelf add. `tags` are the store's, in any one text."""
    findings, name = findings_in(warnings, ingredients), fold(name)
    implied = dict.fromkeys(_shelved_as(category), "category")
    implied |= dict.fromkeys(_named(_BOTH_FREE.sub("", name)), "name")
    if added := implied.keys() - findings.statuses.keys():
        claims = f"{name} {tags} {category}".lower()
        for claim, allergens in _CLAIMS:
            added -= allergens if claim.search(claims) else set()
        # Cookies of rice flour are still called cookies.
        if "wheat" not in name and OTHER_FLOUR.search(fold(ingredients)):
            added.discard("wheat")
        findings.statuses.update({allergen: implied[allergen] for allergen in added})
    return findings


@lru_cache(2048)
def _shelved_as(category: str) -> list[str]:
    return [allergen for allergen, shelf in _SHELVES.items() if re.search(shelf, category.lower())]


def _without_statements(ingredients: str) -> tuple[str, str]:
    """The list itself, and the statement that many labels print at its end."""
    if not any(map(ingredients.__contains__, _HINTS)):
        return ingredients, ""
    listed, appended = [], []
    for sentence in ingredients.split(". "):
        if _DECLARATION_AMONG_INGREDIENTS.match(sentence):
            appended.append(sentence)
        elif (precaution := _PRECAUTION.search(sentence)) and not _is_inside_list(
            sentence, precaution.start()
        ):
            start = max(sentence.rfind(mark, 0, precaution.start()) for mark in ",(") + 1
            start = precaution.start() if precaution[0] == "may" and "present" not in sentence else start
            listed.append(sentence[:start])
            appended.append(sentence[start:])
        else:
            listed.append(sentence)
    return ".".join(listed), ".".join(appended)


def _is_inside_list(sentence: str, position: int) -> bool:
    """As in "oil (may contain canola or soy), whey", where the list goes on after the bracket."""
    opened = sentence.count("(", 0, position) > sentence.count(")", 0, position)
    return opened and "," in sentence[position:].partition(")")[2]


@lru_cache(4096)
def _statement(text: str) -> Statement:
    declared: set[str] = set()
    precautionary: set[str] = set()
    unspecified = False
    # Coconut left the FDA's list of tree nuts in 2025, but a label that names it here means it as one.
    text = re.sub(r"\bcoconuts?\b", "treenut", fold(text))
    # Statements lose their commas, and "soy milk wheat" is then three allergens.
    text = text.replace(" milk", ", milk")
    for sentence in _SENTENCE_END.split(text):
        sentence = _ALSO_FREE.sub("", _NOT_FREE.sub(r"\1", sentence))
        precaution = _PRECAUTION.search(sentence)
        start = precaution.start() if precaution else len(sentence)
        # "Contains milk and may contain eggs" has two parts. "Eggs may be present" has one.
        if precaution and not _DECLARATION.search(sentence, 0, start):
            start = 0
        declared |= _named(_DENIAL.sub("", sentence[:start]))
        precautionary |= (named := _named(sentence[start:]))
        if precaution and _UNNAMED.search(sentence):
            unspecified |= not named or "other allergens" in sentence
    return Statement(frozenset(declared), frozenset(precautionary), unspecified)


def _named(text: str) -> set[str]:
    phrases = _PHRASE_END.split(text.replace("half & half", "cream"))
    return set().union(*filter(None, map(named_in, phrases)))
