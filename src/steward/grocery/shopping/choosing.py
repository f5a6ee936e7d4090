"""From one wish to the products that are offered for it. A filter removes or marks them, and no more."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import dropwhile, islice
from typing import NamedTuple

from steward.grocery.lists.wishes import Rank, Wish, is_restricted
from steward.grocery.lists.wording import ADJECTIVES, CLASSES
from steward.grocery.products.names import phrase_of, singular
from steward.grocery.results import Usual, Verdict
from steward.grocery.shopping.doubts import doubts_about
from steward.grocery.shopping.ranking import Candidate, Lazily, Ranking, Shelves
from steward.grocery.shopping.restrictions import Restrictions, is_restriction
from steward.grocery.shopping.terms import Search

AS_GOOD_WITHIN = 1.1
"""Matches that score this close to the best answer the wish as well, so their prices may decide."""
MAX_COMPARED = 200
MAX_CONSIDERED = 600
_PROTEIN = {"protein_per_dollar": "protein_g_per_dollar", "protein_per_calorie": "protein_g_per_100_kcal"}
_FREE_OF = re.compile(r"\b((?:tree )?\w+) free\b|\bnon ?(dairy)\b")
_BETWEEN_WORDS = "%?[ -](?:(?:of|and|&|n)[ -])?"


class Option(NamedTuple):
    candidate: Candidate
    verdict: Verdict


@dataclass
class Choice:
    wish: Wish
    name: str
    """What was looked for."""
    rank: Rank | None = None
    options: list[Option] = field(default_factory=list)
    """The first is the one to buy."""
    rivals: Iterable[Option] = ()
    """All that would do as well. They are read only if asked for."""
    substitutes: list[Option] = field(default_factory=list)
    ruled_out: str | None = None
    notes: list[str] = field(default_factory=list)
    is_guess: bool = False
    is_usual: bool = False
    is_settled: bool = False
    """The shopper has said which product it is."""

    def put_first(self, option: Option) -> None:
        product_id = option.candidate.product["product_id"]
        for others in (self.options, self.substitutes):
            others[:] = [each for each in others if each.candidate.product["product_id"] != product_id]
        self.options.insert(0, option)


@dataclass
class Chooser:
    shelves: Shelves
    restrictions: Restrictions
    limit: int
    rank: Rank | None = None
    usual: dict[str, Usual] = field(default_factory=dict)
    picks: dict[str, str] = field(default_factory=dict)
    """The product that the shopper took for a name."""

    def choose(self, wish: Wish) -> Choice:
        restrictions = self.restrictions.and_without(wish.without)
        choice = self._search(wish, restrictions)
        if choice.ruled_out and wish.otherwise:
            other = self._search(replace(wish, names=[wish.otherwise]), restrictions)
            if other.options and not other.is_guess:
                other.notes.insert(0, f"The first choice is ruled out: {choice.ruled_out}.")
                choice = other
        usual = next((each for name, each in self.usual.items() if _is_called(wish, name)), None)
        if (picked := self.picks.get(choice.name)) and self._prefer(
            choice, picked, "Your pick", restrictions
        ):
            return choice
        if usual and (wish.is_usual or not (choice.rank or wish.without)):
            choice.is_usual = self._prefer(choice, usual.product_id, "Your usual one", restrictions)
        elif wish.is_usual:
            choice.notes.append("No usual product is kept for this.")
        return choice

    def _search(self, wish: Wish, restrictions: Restrictions) -> Choice:
        choice = Choice(
            wish, _named(wish.names[0], wish) if wish.names else wish.text, wish.rank or self.rank
        )
        ranking = self.shelves.look_for(by_taste(wish))
        # Ginger cookies may be what "ginger" means on a list, but not in a recipe.
        if ranking is None or (wish.is_measured and not ranking.best.is_the_thing):
            if any(words[1:] and is_restricted(words) for words in wish.names):
                choice.notes.append("No product's name says that.")
                choice.substitutes = self._free_by_label(wish, restrictions)
            else:
                choice.notes.append("Nothing matches. Try another word for it.")
            return choice
        search = ranking.search
        if not search.dropped:
            choice.name = _named(search.words, wish)
        alike = Lazily(filter(ranking.is_same_kind, islice(ranking.candidates, MAX_CONSIDERED)))
        if self._is_another_thing(search):
            if not _names_nothing(search):
                choice.substitutes = list(islice(_allowed(alike, restrictions), self.limit))
            choice.notes.append(f"Nothing is sold as {choice.name}.")
        elif (best := next(_allowed(alike, restrictions), None)) is None:
            first = ranking.best.product
            choice.ruled_out = f"{first['name']} {restrictions.judge(first).ruled_out}"
            choice.notes.append(f"Every match is ruled out: {choice.ruled_out}.")
            choice.substitutes = list(
                islice(_allowed(self._stand_ins(wish, ranking), restrictions), self.limit)
            )
        else:
            as_good = Lazily(_as_good_as(best.candidate, ranking))
            choice.rivals = _allowed(as_good, restrictions)
            in_order = _ordered(choice.rank, alike, as_good) or (
                alike if restrictions else ranking.candidates
            )
            choice.options = list(islice(_allowed(in_order, restrictions), self.limit))
            doubts = list(doubts_about(choice.options[0].candidate, wish, ranking))
            choice.is_guess = any(doubt.is_guess for doubt in doubts)
            choice.notes += [doubt.note for doubt in doubts]
        return choice

    def _free_by_label(self, wish: Wish, restrictions: Restrictions) -> list[Option]:
        """For "nut free granola", granola whose label names no nuts."""
        name = " ".join(wish.names[0])
        absent = ["".join(groups) for groups in _FREE_OF.findall(name)]
        plain = _FREE_OF.sub("", name).split()
        if not (absent and plain and all(map(is_restriction, absent))) or is_restricted(plain):
            return []
        choice = self._search(replace(wish, names=[plain]), restrictions.and_without(absent))
        return choice.substitutes if choice.is_guess or choice.ruled_out else choice.options

    def _is_another_thing(self, search: Search) -> bool:
        """Whether the dropped words made it what it is, as in cherry tomatoes or fish sauce."""
        dropped = [word for word in search.dropped if word not in ADJECTIVES]
        return bool(dropped) and (
            _names_nothing(search) or any(self.shelves.sells([word]) for word in dropped)
        )

    def _stand_ins(self, wish: Wish, ranking: Ranking) -> Iterator[Candidate]:
        best = ranking.best
        noun = next((word for word in ranking.search.words if singular(word) == best.title.kind.noun), None)
        wider = self.shelves.rank(wish, Search([noun or best.title.kind.noun or "_"]))
        for other in islice(wider.candidates if wider else (), MAX_CONSIDERED):
            is_near = (
                best.title.kind.noun not in CLASSES or other.product["section"] == best.product["section"]
            )
            if (
                other.title.kind.stands_in_for(best.title.kind)
                and is_near
                and ranking.is_shelved_alike(other)
            ):
                yield other

    def _prefer(self, choice: Choice, product_id: str, whose: str, restrictions: Restrictions) -> bool:
        if (candidate := self.shelves.by_id(product_id)) is None:
            choice.notes.append(f"{whose} is not sold in this store.")
            return False
        if (verdict := restrictions.judge(candidate.product)).ruled_out:
            choice.notes.append(f"{whose}, {candidate.product['name']}, {verdict.ruled_out}.")
            return False
        choice.put_first(Option(candidate, verdict))
        choice.notes, choice.ruled_out, choice.is_guess, choice.is_settled = [], None, False, True
        return True


def by_taste(wish: Wish) -> Wish:
    """Without the line's allergies, which rule products out and must not choose others."""
    return replace(wish, without=[words for words in wish.without if not is_restriction(words)])


def _names_nothing(search: Search) -> bool:
    return len(search.name) == 1 and singular(search.name[0]) in CLASSES


def _named(words: list[str], wish: Wish) -> str:
    """With the small words that the line has between them."""
    if as_written := re.search(_BETWEEN_WORDS.join(map(re.escape, words)) + "%?", wish.text.lower()):
        return as_written[0].replace("-", " ")
    return " ".join(f"{word}%" if f"{word}%" in wish.text else word for word in words)


def _is_called(wish: Wish, name: str) -> bool:
    return any(phrase_of(" ".join(words)) == phrase_of(name) for words in wish.names[:1])


def _allowed(candidates: Iterable[Candidate], restrictions: Restrictions) -> Iterator[Option]:
    last = []
    for candidate in candidates:
        option = Option(candidate, restrictions.judge(candidate.product))
        if option.verdict.is_last_resort:
            last.append(option)
        elif not option.verdict.ruled_out:
            yield option
    yield from last


def _as_good_as(best: Candidate, ranking: Ranking) -> Iterator[Candidate]:
    from_best_on = dropwhile(lambda candidate: candidate is not best, ranking.candidates)
    for candidate in islice(from_best_on, MAX_COMPARED):
        if candidate.score >= best.score - AS_GOOD_WITHIN and ranking.is_same_kind(candidate):
            yield candidate
        elif candidate.index_score < best.index_score - AS_GOOD_WITHIN:
            return


def _ordered(rank: Rank | None, alike: Iterable[Candidate], as_good: Iterable[Candidate]) -> list[Candidate]:
    if rank is None:
        return []
    if rank in _PROTEIN:
        return sorted(
            alike, key=lambda each: (each.product["is_available"] == 0, -(each.product[_PROTEIN[rank]] or 0))
        )
    good = list(as_good)
    # Prices in different units cannot be compared, so the commonest unit comes first.
    units = [unit for unit, _ in Counter(each.product["per"] for each in good).most_common() if unit]
    return sorted(
        good,
        key=lambda each: (
            [*units, None].index(each.product["per"]),
            each.product["unit_price"] or each.product["price_in_store"] or float("inf"),
        ),
    )
