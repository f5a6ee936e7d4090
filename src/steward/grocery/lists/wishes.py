"""One thing on a list: its names, its amount, and what it must not be."""

import re
from dataclasses import dataclass, field
from typing import Literal

from steward.grocery.lists.amounts import Amount, plainly, take_amount
from steward.grocery.lists.negations import unwanted_in, with_plain_negations
from steward.grocery.lists.wording import (
    ADJECTIVES,
    CLASSES,
    FORMS,
    GROUPS,
    IDLE,
    MEATS,
    PREPARED,
    RESTRICTING,
    SMALL,
    is_adverb,
    spelled_out,
    word_set,
)
from steward.grocery.products.names import singular, words_of

Rank = Literal["unit_price", "protein_per_dollar", "protein_per_calorie"]

MAX_WORDS = 12
MAX_NAMES = 6
_DETAIL_WORDS = 3

BULLET = re.compile(r"^(?:[^\w(\[.]|\[[ xX✓]?\]|\d{1,2}[.)] |o (?=\w))*")
_TAKEN_FROM = re.compile(
    r"^(?:(?:the|finely|freshly|grated|juice|zest|rind|and|seeds|leaves|whites|yolks) )+(?:of|from) "
)
_REQUEST = re.compile(
    r"""^(?:(?:(?:can|could|would|will)\ you|(?:we|i)(?:['’](?:re|m|d|ll)|\ are|\ am|\ would|\ will)?(?=\ )
    |(?:almost\ |ran\ |all\ )?out\ of|(?:running\ )?low\ on|don['’]?t\ forget|remember|pick\ up|grab|get
    |buy|need|want|like|to|me|us|please|also|maybe|some|more|oh|and)[,:]?\ )+(?=\w)""",
    re.VERBOSE,
)
_ON_A_PLATE = re.compile(r"\b(?:freshly|finely|to (?:taste|garnish|serve)|for (?:garnish|serving|topping))")
_RANKS: dict[Rank, re.Pattern[str]] = {
    "protein_per_dollar": re.compile(r"\b(?:(?:most|best) )?protein (?:per|for the) (?:dollar|money)\b"),
    "protein_per_calorie": re.compile(
        r"\b(?:high(?:est)?|most)[ -]protein\b|\bprotein[ -](?:rich|per calorie)\b"
    ),
    "unit_price": re.compile(r"\bcheap(?:est)?\b"),
}
_NEGATION = re.compile(
    r"\b(?:but not|anything but|not|no(?! \w+ added|\.? ?\d)|without|w/o|except(?: for)?"
    r"|excluding|other than|instead of|rather than)"
    r" ([^,;()]+)"
)
_NEGATION_FIRST = re.compile(
    r"^(?:not|no(?= \w+ milk)|anything but) (?!the |any |fat|lactose)([a-z]+) ([a-z ]+)"
)
_BRACKET = re.compile(r"[(\[]([^()\[\]]*)(?:[)\]]|$)")
_CLAUSE_END = re.compile(r"[,;:]| - |\.(?: |$)")
_ASIDE = re.compile(
    r"\b(?:for|to(?! go)|plus|such as|as|at|from|if|into|like|preferably|ideally|see|about|each|only|per"
    r"|until|depending|enough|including|removed|reserved|discarded|left|cut (?:in|into|up)|room temperature"
    r"|or (?:more|so|less)|\w+[^e]ed (?:with|in))\b"
)
_NOUNS_IN_ED = ("seed", "weed", "feed")
_BOUGHT_READY = word_set("shredded grated crushed crumbled slivered")
_PASSING_PHRASE = re.compile(
    r"\b(?:(?:thick|thin)[ -]cut|(?:hard|soft)[ -](?:boiled|cooked)|day[ -]old|non-stick|of your)\b"
    r"|^ice(?= water| cold)"
)
_WITH = re.compile(r" (?:with|in) (?=\w)")
_OR = re.compile(r"\b(?:and/or|or)\b|(?<=[a-z]) ?/ ?(?=[a-z])")
_HARMLESSLY_FREE = re.compile("(?:cage|fat) free|free range")


@dataclass
class Wish:
    text: str
    names: list[list[str]] = field(default_factory=list)
    """The words to look for. Each list is one reading or alternative, the likeliest first."""
    hints: set[str] = field(default_factory=set)
    """Further words, which prefer a product and exclude none."""
    leanings: set[str] = field(default_factory=set)
    """Words that only settle a near tie."""
    remarks: list[list[list[str]]] = field(default_factory=list)
    """What brackets and later clauses say of the product, each as its alternatives' words."""
    otherwise: list[str] | None = None
    """The name after its last "or"."""
    without: list[str] = field(default_factory=list)
    amount: Amount | None = None
    rank: Rank | None = None
    is_usual: bool = False
    """It says "my milk" or "the usual bread"."""
    line: str | None = None
    """The whole line, if that held several wishes."""

    @property
    def is_measured(self) -> bool:
        """Whether it reads like a recipe's line."""
        return self.amount is not None and self.amount.unit in ("g", "mL", "part")

    @property
    def is_fresh(self) -> bool:
        return "fresh" in self.hints or bool(self.amount and re.search("bunch|sprig", self.amount.said))

    @property
    def is_seasoning(self) -> bool:
        """Whether it comes from the spice rack, if it is sold there too."""
        if self.is_fresh:
            return False
        is_a_spoonful = self.amount and re.search(r"tsp|teaspoon|\bt\b|pinch|dash", self.amount.said)
        is_ready = PREPARED.isdisjoint(words_of(self.text))
        return any("dried" in words for words in self.names) or bool(is_a_spoonful and is_ready)


def is_restricted(words: list[str]) -> bool:
    """Whether they say what the product must be without."""
    return not RESTRICTING.isdisjoint(_HARMLESSLY_FREE.sub("", " ".join(words)).split())


def is_aside(clause: str) -> bool:
    """Whether a clause only tells the cook what to do: "peeled and cut into chunks", "seeds removed"."""
    words = [word for word in words_of(clause) if word not in SMALL and not word.isdigit()]
    if (
        not words
        or _ASIDE.search(clause)
        or re.match(r"\W*(?:or|and|with|in|but|not?|without|cut)\b", clause)
    ):
        return True
    last = words[-1]
    return (
        _is_passing(last)
        or last in ("on", "off", "in")
        or (last.endswith("ed") and last[-4:] not in _NOUNS_IN_ED)
    )


def without_request(text: str) -> str:
    """What is left of "we're out of milk", with one way to say "not"."""
    text = with_plain_negations(text)
    request = _REQUEST.match(text.lower())
    return text[request.end() :] if request else text


def read_wish(text: str) -> Wish:
    wish = Wish(text)
    rest = plainly(without_request(BULLET.sub("", text))).replace("w/ ", "with ")
    rest = _TAKEN_FROM.sub("", rest).replace("not from concentrate", "")
    wish.amount, rest = take_amount(rest)
    wish.is_usual = bool(re.match(r"(?:the )?(?:my|our|usual)\b", rest))
    for rank, said in _RANKS.items():
        if not wish.rank and words_of(shorter := said.sub("", rest)) and shorter != rest:
            wish.rank, rest = rank, shorter
    rest = re.sub(r"\b(any [\w ,]+) but (?!not?\b)", r"\1 not ", rest)
    rest = _NEGATION_FIRST.sub(r"\2, not \1", rest)
    rest = _NEGATION.sub(lambda found: _note_negation(wish, found), rest)
    name, remarks = _name_and_remarks(rest)
    wish.names = _readings(wish, name)
    # "Milk (whole)" and "yogurt, greek" put a part of the name last.
    details = [word for remark in remarks for word in _detail(wish, remark)]
    wish.remarks = [choices for remark in remarks if (choices := _demands(wish, remark))]
    wish.otherwise = None if details else wish.otherwise
    if wish.names and details and _is_whole_name(details, wish.names[0]):
        wish.names.insert(0, [*wish.names[0][:-1], *details])
    elif wish.names and details[1:] and details[-1] == wish.names[0][-1]:
        # As in "cooking oil (corn oil)".
        wish.names.insert(0, details)
    elif wish.names and details:
        detailed = [[*details, *words][-MAX_WORDS:] for words in wish.names]
        as_written = [*wish.names[0], *details][:MAX_WORDS]
        wish.names = detailed if is_restricted(details) else [detailed[0], *wish.names]
        wish.names[1:1] = [] if is_restricted(details) or wish.amount or details[1:] else [as_written]
    if not wish.names and (words := [word for word in words_of(rest) if word not in SMALL]):
        wish.names = [words[:MAX_WORDS]]
    if ["pepper"] in wish.names and not (wish.amount and wish.amount.unit in ("each", "g", "pack")):
        wish.names.insert(wish.names.index(["pepper"]), ["black", "pepper"])
    if wish.amount and wish.amount.is_canned:
        wish.names = [words if "canned" in words else ["canned", *words] for words in wish.names]
    return wish


def _is_whole_name(details: list[str], name: list[str]) -> bool:
    """As in "rice (brown rice)" and "meat (chicken)"."""
    *kind, noun = name
    return ADJECTIVES.issuperset(kind) and _is_telling(details[-1]) and noun in {*GROUPS, details[-1]}


def _note_negation(wish: Wish, found: re.Match[str]) -> str:
    """What stays in the line. Before the name, as in "no bake cookies", the words are a part of it."""
    if not any(map(_is_telling, words_of(found.string[: found.start()]))):
        return found[1].partition(" ")[2] if found[0].startswith("but not") else found[0]
    wish.without += unwanted_in(found[1])
    return ""


def _name_and_remarks(text: str) -> tuple[str, list[str]]:
    remarks = [clause for bracket in _BRACKET.findall(text) for clause in _clauses_of(bracket)]
    name, *clauses = _CLAUSE_END.split(_BRACKET.sub(" ", text))
    # "Boneless, skinless chicken" goes on after its comma.
    while clauses and not any(map(_is_telling, words_of(name))):
        name += f" {clauses.pop(0)}"
    # And so does "chicken, beef or fish stock".
    last = next((place for place, clause in enumerate(clauses, 1) if _OR.search(clause)), 0)
    if last and not any(is_aside(_OR.sub("", clause)) for clause in clauses[:last]):
        name, clauses = " or ".join([name, *clauses[:last]]), clauses[last:]
    if (aside := _ASIDE.search(name)) and any(map(_is_telling, words_of(name[: aside.start()]))):
        name = name[: aside.start()]
    name, *accompaniments = _WITH.split(name) if not name.startswith("bone") else [name]
    return name, [*accompaniments, *remarks, *clauses]


def _clauses_of(bracket: str) -> list[str]:
    """A long bracket may begin with the kind: "(rye, the one that we had last week)"."""
    is_long = len(words_of(bracket)) > _DETAIL_WORDS and not _OR.search(bracket)
    return re.split(r"[,;]| - ", bracket) if is_long else [bracket]


def _readings(wish: Wish, name: str) -> list[list[str]]:
    parts = [take_amount(part.strip()) for part in _OR.split(name)]
    names = [words for _amount, part in parts if (words := _search_words(wish, part))]
    if parts[1:] and parts[0][1] in ("fresh", "regular") and names and names[-1][1:]:
        return [names[-1][1:], *names][:MAX_NAMES]
    if names[1:] and _is_telling(names[-1][-1]):
        wish.otherwise = names[-1]
    if len(names) < 2 or any(amount for amount, _part in parts[1:]):
        return names[:MAX_NAMES]
    *others, last = names
    *noun, kind = others[0]
    if noun and kind in ADJECTIVES and not _is_telling(last[-1]):
        # "Dried beans red or black" has its noun first.
        return [[kind, *noun], [*last, *noun]]
    # In "chicken or beef stock" both are stock. In "butter or olive oil" they are not both oil.
    sharing = [
        [*words, last[-1]]
        for words in others
        if words[-1] != last[-1] and (last[1:] or not _is_telling(words[-1]))
    ]
    whole = [words for words in others if _is_telling(words[-1])]
    in_order = (
        [*sharing, last, *whole] if sharing and singular(last[-1]) in CLASSES else [*sharing, *whole, last]
    )
    return in_order[:MAX_NAMES]


def _search_words(wish: Wish, text: str) -> list[str]:
    """Those that a product must have. The idle ones become hints."""
    is_cooked = wish.amount is not None and wish.amount.unit != "pack" and not wish.amount.is_canned
    if is_cooked := is_cooked or bool(not wish.amount and _ON_A_PLATE.search(wish.text.lower())):
        text = re.sub(r"\b(?:fresh|coarse|fine)ly ground\b", "", text)
    text = _PASSING_PHRASE.sub("", text)
    words = [word for word in spelled_out(words_of(text)) if word not in SMALL and not is_adverb(word)]
    if "of" in text.split() and words[1:] and singular(words[0]) in FORMS:
        words = words[1:]
    wish.hints.update(word for word in words if word in IDLE or (word in PREPARED and not is_cooked))
    # Meat and cheese that are weighed out are also bought sliced.
    done_at_home = PREPARED - {"sliced", "shredded"} if wish.amount and "lb" in wish.amount.said else PREPARED
    if not MEATS.isdisjoint(words):
        done_at_home -= {"minced"}
    if wish.amount and wish.amount.unit in ("g", "mL"):
        wish.leanings.update(_BOUGHT_READY.intersection(words))
    # Cold butter is butter, but cold cuts and cold brew are things of their own.
    idle = IDLE | done_at_home if is_cooked else IDLE - {"cold"}
    kept = [word for word in words if word not in idle]
    # "Shrimp peeled" and "peas frozen" have their noun first.
    while (
        kept[1:]
        and kept[-1] in PREPARED | {"frozen", "canned", "dried", "organic", "ground"}
        and any(map(_is_telling, kept))
    ):
        kept.insert(0, kept.pop())
    return kept[-MAX_WORDS:]


def _detail(wish: Wish, remark: str) -> list[str]:
    words = [word for word in spelled_out(words_of(_OR.split(remark)[0])) if word not in SMALL]
    if is_restricted(words) and len(words) <= 4:
        return [word for word in words if word not in IDLE]
    if (
        len(words) > _DETAIL_WORDS
        or re.search(r"\d(?!\d*%)", remark)
        or (is_aside(remark) and (wish.amount or _ASIDE.search(remark)))
    ):
        return []
    wish.hints.update(words)
    return [word for word in words if word not in IDLE]


def _demands(wish: Wish, remark: str) -> list[list[str]]:
    """What a remark asks of the product. One for the cook, or an amount, asks nothing."""
    if wish.amount:
        is_for_the_cook = is_aside(remark) or not PREPARED.isdisjoint(words_of(remark)) or " cut " in remark
    else:
        is_for_the_cook = is_aside(remark) and not words_of(remark)[_DETAIL_WORDS:]
    if is_for_the_cook or _ASIDE.match(remark.strip()) or take_amount(f"{remark.strip()} it")[0]:
        return []
    choices = [
        [word for word in spelled_out(words_of(part)) if word not in SMALL and not _is_passing(word)]
        for part in _OR.split(remark)
    ]
    return [words[:MAX_WORDS] for words in choices] if all(choices) else []


def _is_passing(word: str) -> bool:
    return word in PREPARED or word in IDLE or is_adverb(word)


def _is_telling(word: str) -> bool:
    return not (_is_passing(word) or word in ADJECTIVES or word in SMALL)
