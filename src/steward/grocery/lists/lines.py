"""A pasted list or recipe, as the things that it asks for."""

import re
from itertools import islice
from typing import NamedTuple, Protocol

from steward.grocery.lists.amounts import plainly, take_amount
from steward.grocery.lists.wishes import BULLET, Wish, is_aside, is_restricted, read_wish
from steward.grocery.lists.wording import ADJECTIVES, IDLE, PREPARED, word_set
from steward.grocery.products.names import words_of

_HEADING = re.compile(
    r"""(?:produce|dairy|pantry|frozen|bakery|deli|household|other|misc|groceries|(?:shopping|grocery)\ list
    | ingredients|method|directions|instructions|notes?|to\ (?:serve|buy|finish|garnish)
    | (?:mon|tues|wednes|thurs|fri|satur|sun)day
    | for\ (?:the\ )?[a-z\ ]{3,30}
    | (?:serves|servings|makes|yields?|(?:prep|cook|total)\ time|step\ \d)\b.*
    | (?:preheat|heat|mix|stir|bake|combine|add|place|put|pour|whisk|bring|serve|cook|season|remove|let
      |meanwhile|in\ a)(?:\ \S+){4,}
    )\W*""",
    re.VERBOSE,
)
_MARKED_HEADING = re.compile(r"#+ .*|.*:[*_]*|(\*\*|__|==+|--+)[^*]*\1|https?://\S+")
_SECTIONS = word_set("MEAT MEATS SEAFOOD FRUIT FRUITS VEGETABLES VEGGIES SNACKS DRINKS BEVERAGES")
_LABEL = re.compile(r"[^\W\d][\w &/'*-]{0,30}:\** +(?=.*[^\W\d]{3})")
_SEPARATOR = re.compile(
    r"(?:[;•]|,(?!\d)|(?<=[a-z]{4})(?<!tbsp|Tbsp|prox|pkgs|cups|poon)\. (?=[A-Za-z]))(?![^(]*\))"
)
_AND = re.compile(r" (?:and|&|\+) (?![^(]*\))", re.IGNORECASE)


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
    skipped = [line for line in lines if _is_heading(line)]
    # Whoever asks for "dairy" alone is looking for it.
    skipped = skipped if len(skipped) < len(lines) else []
    wishes = (wish for line in lines if line not in skipped for wish in _wishes(line, store))
    return Reading(list(islice(wishes, most)), skipped)


def _is_heading(line: str) -> bool:
    bare = BULLET.sub("", line)
    return bool(
        _MARKED_HEADING.fullmatch(line) or _HEADING.fullmatch(plainly(bare)) or bare in _SECTIONS or not bare
    )


def _wishes(line: str, store: Store) -> list[Wish]:
    text = BULLET.sub("", line)
    if (label := _LABEL.match(text)) and not _describes(label[0], text[label.end() :], store):
        text = text[label.end() :]
    pieces = [part for piece in _pieces(text, store) for part in _either_side_of_and(piece, store)]
    wishes = [read_wish(piece) for piece in pieces] or [read_wish(text)]
    for wish in wishes:
        wish.text, wish.line = (wish.text, line) if wishes[1:] else (line, None)
    return wishes


def _pieces(text: str, store: Store) -> list[str]:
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
    if is_aside(re.split(r"\(| (?:for|not?|without) ", name)[0]) or _is_only_an_amount(clause):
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
    # In "red and green grapes" the first side is no thing.
    things = [[name for name in read_wish(side).names if name[-1] not in ADJECTIVES] for side in sides]
    return sides if things[0] != things[1] and all(any(map(store.sells, each)) for each in things) else [text]
