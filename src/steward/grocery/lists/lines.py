"""A pasted list or recipe, as the things that it asks for."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple, Protocol

from steward.grocery.lists.amounts import plainly, take_amount
from steward.grocery.lists.negations import allergies_stated
from steward.grocery.lists.wishes import BULLET, Wish, is_aside, is_restricted, read_wish, without_request
from steward.grocery.lists.wording import (
    ADJECTIVES,
    CLASSES,
    GENERA,
    GROUPS,
    IDLE,
    PREPARED,
    STORAGE,
    word_set,
)
from steward.grocery.products.names import singular, words_of

_HEADING = re.compile(
    r"""(?:produce|dairy|pantry|frozen|bakery|deli|household|other|misc|groceries|(?:shopping|grocery)\ list
    | ingredients\b.*|method|directions|instructions|notes?|to\ (?:serve|buy|finish|garnish)
    | (?:mon|tues|wednes|thurs|fri|satur|sun)day
    | for\ (?:the\ )?[a-z\ ]{3,30}
    | (?:serves|servings|makes|yields?|(?:prep|cook|total)\ time|step\ \d)\b.*
    | (?:preheat|heat|mix|stir|bake|combine|add|place|put|pour|whisk|bring|serve|cook|season|remove|let
      |meanwhile|in\ a)(?:\ \S+){4,}
    | (?!not?\ )[a-z]+\ (?:the|until|together|well|for\ \d+)\b.*\.
    | (?:[\d/]+x\ ?)+|us\ customary.*|cook\ mode.*
    )\W*""",
    re.VERBOSE,
)
_MARKED_HEADING = re.compile(r"#+ .*|.*:[*_]*|(\*\*|__|~~|==+|--+)[^*]*\1|https?://\S+")
_SECTIONS = word_set("MEAT MEATS SEAFOOD FRUIT FRUITS VEGETABLES VEGGIES SNACKS DRINKS BEVERAGES")
_LABEL = re.compile(
    r"(?:(?!(?i:frozen|canned)\b)[^\W\d][\w &/'*-]{0,30}:\**|(?i:[a-z]{3,6}day) [-–—]) +(?=.*[^\W\d]{3})"
)
_SHELVES = "|".join(sorted(GROUPS | STORAGE | word_set("pantry bakery snacks drinks household supplies")))
_LATER_LABEL = re.compile(
    rf"(?<=\S) +(?=(?i:(?:{_SHELVES})(?: \w+)?): )"  # The name of a shelf,
    r"|(?<=[a-z),.;]) +(?=[A-Z][a-z]+(?: [A-Za-z]+)?: )"  # or any that begins with a capital.
)
_GROUP = re.compile(
    r"(?:fresh )?(?:fruits?|veg|veggies|vegetables|produce|meats?|dairy|snacks|drinks|herbs|spices|toppings)"
    r"(?: [-–—] | ?\()((?:(?!\bor\b)[^()])+)\)?",
    re.IGNORECASE,
)
_PAIRS = {
    re.compile(r"\bpb ?[&n]? ?j\b", re.IGNORECASE): "peanut butter and jelly",
    re.compile(r"\bs ?[&+] ?p\b|\bsalt ?[/&] ?pepper", re.IGNORECASE): "salt and pepper",
}
_FOR_EACH = re.compile(
    r"(?P<storage>frozen|canned)(?: \w+)?: |(?P<amount>[^,(]{1,20}) each:? (?:of )?", re.IGNORECASE
)
_SEPARATOR = re.compile(
    r"(?:[;•]|,(?!\d)|(?<=[a-z]{3}[a-z)])(?<!tbsp|Tbsp|prox|pkgs|cups|poon)\. (?=[A-Za-z]))(?![^(]*\))"
)
_AND = re.compile(r" (?:and|&|\+) (?![^(]*\))", re.IGNORECASE)
_SLASH = re.compile(r"(?<!\d)/|/(?!\d)")
_RUN_TOGETHER_UP_TO = 20


class Store(Protocol):
    """Only the shelves tell "milk, eggs" from "yogurt, greek", or "salt and pepper" from "mac and cheese"."""

    def sells(self, words: list[str]) -> bool:
        """Whether some product is that thing."""

    def sells_as_one(self, words: list[str]) -> bool:
        """Whether some product is that thing, and has the words in a row."""

    def mentions(self, words: list[str]) -> bool:
        """Whether some product has all the words."""


class Reading(NamedTuple):
    wishes: list[Wish]
    skipped: list[str]
    """Headings, and a recipe's steps."""


def read_lines(lines: list[str], store: Store, most: int) -> Reading:
    lines = [line.strip() for text in lines for line in text.splitlines() if line.strip()]
    titles = _titles(lines)
    allergies = {line: stated for line in lines if (stated := allergies_stated(line))}
    # "No nuts: cookies" goes on to an item.
    statements = {line for line in allergies if not re.search(r"(?i)^\W*no \w[^:]*: *\w", line)}
    skipped = [line for line in lines if _is_heading(line) or line in titles or line in statements]
    # Whoever asks for "dairy" alone is looking for it.
    skipped = skipped if len(skipped) < len(lines) else []
    sections = (each for line in lines if line not in skipped for each in _sections(line, store))
    wishes = list(islice((wish for section in sections for wish in _wishes(section, store)), most))
    for wish in wishes:
        wish.without = list(dict.fromkeys(chain(wish.without, *allergies.values())))
    return Reading(wishes, skipped)


def _is_heading(line: str) -> bool:
    bare = without_request(BULLET.sub("", line))
    return bool(
        _MARKED_HEADING.fullmatch(line) or _HEADING.fullmatch(plainly(bare)) or bare in _SECTIONS or not bare
    )


def _titles(lines: list[str]) -> set[str]:
    """A recipe's name stands above its "Ingredients". Nobody is to buy the cookies that they will bake."""
    titles, above = set(), None
    for line in lines:
        if not _is_heading(line):
            above = line
        elif above and words_of(line) == ["ingredients"]:
            words = [word for word in above.split() if word[3:]]
            is_capitalised = words[1:] and all(word[0].isupper() for word in words)
            if (above == lines[0] or is_capitalised) and not read_wish(above).amount:
                titles.add(above)
    return titles


def _sections(line: str, store: Store) -> Iterator[str]:
    """A list that has lost its line breaks: "bananas Canned: corn". "Taco Night: beef" is one label."""
    start = 0
    for gap in islice(_LATER_LABEL.finditer(line), _RUN_TOGETHER_UP_TO):
        before = line[start : gap.start()]
        is_one_label = (
            before.istitle() and before.isalpha() and not re.match(_SHELVES, line[gap.end() :].lower())
        )
        if not is_one_label and before.count("(") == before.count(")") and _ends_in_a_thing(before, store):
            yield before
            start = gap.end()
    yield line[start:]


def _ends_in_a_thing(text: str, store: Store) -> bool:
    wish = read_wish(text.rpartition(":")[2])
    things = [name for name in wish.names if name[-1] not in ADJECTIVES | IDLE | GROUPS]
    return bool("," in text or wish.amount or any(map(store.sells, things)))


def _wishes(line: str, store: Store) -> list[Wish]:
    text, shared = without_request(BULLET.sub("", line)), ""
    for pair, both in _PAIRS.items():
        text = pair.sub(both, text)
    if (group := _GROUP.fullmatch(text)) and ("," in group[1] or _things_in(group[1], store)[1:]):
        text = group[1]
    elif (label := _LABEL.match(text)) and not _is_the_noun(label[0], text[label.end() :], store):
        text = text[label.end() :]
    if (start := _FOR_EACH.match(text)) and (start["storage"] or take_amount(plainly(f"{start[0]} it"))[0]):
        text, shared = text[start.end() :], f"{start['storage'] or start['amount']} "
    pieces = [shared + piece.removeprefix(shared) for piece in _things_in(text, store)]
    wishes = [read_wish(piece) for piece in pieces] or [read_wish(text)]
    for wish in wishes:
        wish.text, wish.line = (wish.text, line) if wishes[1:] else (line, None)
    return wishes


def _things_in(text: str, store: Store) -> list[str]:
    pieces = _between_commas(text, store)
    for split in (_either_side_of_and, _between_slashes, _run_together):
        pieces = [part for piece in pieces for part in split(piece, store)]
    return pieces


def _between_commas(text: str, store: Store) -> list[str]:
    if ", or " in text:
        return [text]
    pieces: list[str] = []
    for clause in filter(words_of, map(str.strip, _SEPARATOR.split(text))):
        if not pieces:
            pieces.append(clause)
        elif (last := re.sub(r"^(?:and|&) ", "", clause)) and _stands_alone(pieces[-1], last, text, store):
            pieces.append(last)
        else:
            pieces[-1] += f", {clause}"
    return pieces


def _stands_alone(before: str, clause: str, line: str, store: Store) -> bool:
    amount, name = take_amount(plainly(clause))
    earlier = read_wish(before)
    if is_aside(
        re.split(r"\(| (?:for|not?|without|if|to (?=taste|serve)|as (?=needed))\b", name)[0]
    ) or _is_only_an_amount(clause):
        return False
    if all(word in ADJECTIVES | IDLE | PREPARED for word in words_of(take_amount(plainly(before))[1])):
        return False
    if earlier.amount and not amount:
        # After a recipe's ingredient come remarks on it, whatever they name.
        if (
            re.search(r"cup|spoon|tbsp|tsp|\d ?(?:g|ml)\b", earlier.amount.said)
            or "," in before
            or " or " in line
        ):
            return False
        return any(map(store.sells, read_wish(clause).names))
    return not _describes(before, clause, store)


def _is_the_noun(label: str, rest: str, store: Store) -> bool:
    """As in "juice: orange", and not in "Dinner: chicken"."""
    noun, kind = words_of(label), words_of(rest)
    is_a_class = singular(noun[-1]) in CLASSES and rest.replace(" ", "").isalpha()
    return (is_a_class and store.sells([*kind, *noun])) or _describes(label, rest, store)


def _describes(thing: str, clause: str, store: Store) -> bool:
    """Whether the clause says which kind of the thing, or how much of it."""
    names, details = read_wish(thing).names, read_wish(clause).names
    if not (names and details) or _is_only_an_amount(clause):
        return True
    if all(word in ADJECTIVES or word.isdigit() for word in details[0]):
        return True
    if is_restricted(details[0][-1:]):
        return True
    return not store.sells(details[0]) and store.mentions([*names[0], *details[0]])


def _is_only_an_amount(clause: str) -> bool:
    return take_amount(plainly(f"it, {clause}"))[1] == "it"


def _either_side_of_and(text: str, store: Store) -> list[str]:
    name, comma, remarks = text.partition(",")
    sides = _AND.split(name)
    if len(sides) == 1 or any(map(store.sells_as_one, (whole := read_wish(text)).names)) or whole.without:
        return [text]
    sides[-1] += comma + remarks
    # "Zest and juice of 1 lemon" and "one and a half cups" are joined before the name.
    if whole.amount and whole.names == read_wish(sides[-1]).names:
        return [text]
    # In "red and green grapes" the first side is no thing.
    things = [[name for name in read_wish(side).names if name[-1] not in ADJECTIVES] for side in sides]
    sold = [any(map(store.sells, each)) for each in things]
    # In "milk and saffron" the store's lack of one must not cost the other.
    are_nouns = all(each and not each[0][1:] and not is_aside(each[0][0]) for each in things)
    are_apart = all(sold) or (any(sold) and are_nouns and not whole.is_measured)
    has_own_amount = read_wish(sides[1]).amount is not None
    return sides if are_apart and (things[0] != things[1] or has_own_amount) else [text]


def _between_slashes(text: str, store: Store) -> list[str]:
    """Two are alternatives, and so are "1 cup walnuts/pecans/almonds". "Milk/eggs/bread" is a list."""
    parts = [part.strip() for part in _SLASH.split(text)]
    if not parts[2:] or "(" in text or any(map(_is_only_an_amount, parts)):
        return [text]
    wishes = list(map(read_wish, parts))
    # The "no" of "cookies, no nuts/milk/eggs" covers all three.
    if any(wish.without for wish in wishes[:-1]):
        return [text]
    names = [[word for word in wish.names[0] if word not in STORAGE] if wish.names else [] for wish in wishes]
    has_one_amount = bool(wishes[0].amount) and not any(wish.amount for wish in wishes[1:])
    if has_one_amount or not all(name and name[-1] not in ADJECTIVES for name in names):
        return [text]
    # The store's lack of one must not cost the others.
    if sum(map(store.sells, names)) < 2 or _share_a_noun(names, store):
        return [text]
    if (kept := parts[0].partition(" ")[0]).lower() in STORAGE:
        parts[1:] = [f"{kept} {part}" for part in parts[1:]]
    return parts


def _share_a_noun(names: list[list[str]], store: Store) -> bool:
    """As in "chicken/beef/vegetable stock"."""
    *others, (*kind, noun) = names
    is_general = bool(kind) and singular(noun) in CLASSES | GENERA
    return is_general and all(not _is_plural(name[-1]) and store.sells([*name, noun]) for name in others)


def _run_together(text: str, store: Store) -> list[str]:
    """The things in "milk eggs bread". Within one name, only the last word would be a plural."""
    words = text.lower().split()
    if not (1 < len(words) <= _RUN_TOGETHER_UP_TO and all(map(str.isalpha, words))):
        return [text]
    if not (words[3:] or any(map(_is_plural, words[:-1]))):
        return [text]
    if read_wish(text).names != [words] or (store.mentions(words) if words[2:] else store.sells(words)):
        return [text]
    things: list[list[str]] = []
    while words:
        starts = (words[:length] for length in range(min(3, len(words)), 0, -1))
        names = (
            each for each in starts if not any(map(_is_plural, each[:-1])) and each[-1] not in ADJECTIVES
        )
        if (thing := next(filter(store.sells, names), None)) is None:
            return [text]
        things.append(thing)
        words = words[len(thing) :]
    is_list = things[3:] or any(_is_plural(thing[-1]) for thing in things[:-1])
    return list(map(" ".join, things)) if is_list else [text]


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "brussels"))
