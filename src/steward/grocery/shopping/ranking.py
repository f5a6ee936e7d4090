"""The products that a wish means, the best first. No diet or allergy has a say here."""

import json
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

from steward.grocery.lists.wishes import Wish
from steward.grocery.lists.wording import (
    ADJECTIVES,
    CLASSES,
    CUTS,
    FLAVOURS,
    FORMS,
    GENERA,
    MEATS,
    RESTRICTING,
    USUAL_KINDS,
    other_names,
)
from steward.grocery.products.names import phrase_of, singular, stems_of
from steward.grocery.shopping.kinds import JOINT, Title, phrase_in, title_of, variety_of
from steward.grocery.shopping.terms import Search, barcodes_in, searches_for, wordings_of

UNIT_PRICE = "round(coalesce(price_per_lb, price_per_fl_oz, price_each), 4) AS unit_price"
MATCH_COLUMNS = f"""
    p.product_id, p.name, brand, pack_size, aisle, category_path, price_in_store, price_in_store_loyalty,
    deal, deal_quantity, deal_ends, is_available, is_sold_by_weight, weight_lb, protein_g_per_dollar,
    ingredients, allergens AS warnings, tags_filter, tags_popular, {UNIT_PRICE},
    CASE WHEN NOT label_suspect AND calories > 0 THEN round(100 * protein_g / calories, 1) END
        AS protein_g_per_100_kcal,
    CASE WHEN price_per_lb THEN 'lb' WHEN price_per_fl_oz THEN 'fl oz' WHEN price_each THEN 'each' END AS per
"""

# Text relevance alone puts "Milk Chocolate" first for milk. These ask whether the product *is* the thing.
# Among equals, one with a label comes first.
_SCORE = """
    CASE WHEN r.noun IN (:noun, :joined) THEN 2 WHEN instr(:spaced, ' ' || r.noun || ' ') THEN 1 ELSE 0 END
    + 2 * (instr(r.keywords, :keyword) > 0)
    + 2 * (r.section IN (:noun, :phrase))
    + 1.5 * (instr(r.categories, :spaced_noun) > 0)
    + 2 * (instr(r.categories, :shelf) > 0)
    - r.penalty - 0.1 * r.allergens_unknown"""
_BY_WORDS = "products_fts JOIN _ranking r ON r.id = products_fts.rowid WHERE products_fts MATCH :match"
# Only a whole level counts, or "Onions and Garlic" would offer onions for garlic.
_BY_CATEGORY = f"{_BY_WORDS} AND instr(r.categories, '| ' || :phrase || ' |')"
_BY_BARCODE = """product_upcs JOIN products p USING (product_id) JOIN _ranking r ON r.id = p.rowid
    WHERE product_upcs.upc IN (:code, :code_with_check)"""
_PRODUCTS = f"""SELECT r.id, r.noun, r.section, r.categories, r.keywords, {MATCH_COLUMNS}
    FROM json_each(?) chosen CROSS JOIN products p ON p.rowid = chosen.value
    CROSS JOIN _ranking r ON r.id = p.rowid"""
_PRODUCE, _SPICE_RACK = phrase_in("produce"), phrase_in("spices")
_CUT_UP = frozenset(stems_of("diced chopped crushed minced pureed mashed stewed"))
_NO_SPECIES = FLAVOURS | ADJECTIVES
"""Cheddar cheese is cheddar, but green peppers are no greens."""
_READ_CLOSELY = 16
"""So many of the index's best are ranked again, by their whole names."""


class Source(NamedTuple):
    """Rows of `_ranking r` that may be what a wish means."""

    sql: str
    """To follow FROM. It ends in a condition."""
    parameters: dict[str, str]


class Candidate(NamedTuple):
    product: sqlite3.Row
    title: Title
    score: float
    is_the_thing: bool
    """False if the words are only a part of its name, as limes are of lime yogurt."""
    index_score: float = 0
    """Before its whole name was read. Later candidates have less, batch by batch."""


class Lazily:
    """Candidates that are read once, and only as far as anyone goes."""

    def __init__(self, candidates: Iterator[Candidate]) -> None:
        self._rest = candidates
        self._read: list[Candidate] = []

    def __iter__(self) -> Iterator[Candidate]:
        for place in count():
            if place == len(self._read):
                if (candidate := next(self._rest, None)) is None:
                    return
                self._read.append(candidate)
            yield self._read[place]


@dataclass
class Ranking:
    search: Search
    source: Source
    best: Candidate
    candidates: Lazily
    is_exact: bool
    """Each candidate is what was asked for, whatever its name: by barcode, or by category."""

    def is_same_kind(self, other: Candidate) -> bool:
        """As the best candidate."""
        best = self.best
        if self.is_exact or other is best:
            return True
        if other.is_the_thing != best.is_the_thing or not self.is_shelved_alike(other):
            return False
        # Breasts and thighs are both chicken, to someone who asks for chicken.
        is_broad = best.is_the_thing and best.title.kind.noun not in map(singular, self.search.words)
        return other.title.kind == best.title.kind or (
            is_broad and other.product["section"] == best.product["section"]
        )

    def is_shelved_alike(self, other: Candidate) -> bool:
        """A name alone would take candy eggs for eggs."""
        best, noun = self.best.product, self.best.title.kind.noun
        return bool(
            other.product["categories"].split("|")[:3] == best["categories"].split("|")[:3]
            or f" {noun} " in other.product["categories"]
            or f"|{noun}|" in other.product["keywords"]
        )


class Shelves:
    """One catalogue, as a list is looked up in it."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def sells(self, words: list[str]) -> bool:
        """A category or a brand of that name is not enough."""
        return any(map(self._sells, wordings_of(words)))

    def _sells(self, words: list[str]) -> bool:
        stems, keyword = set(map(singular, words)), f"|{phrase_of(' '.join(words))}|"
        return any(
            each.title.kind.noun in stems
            or (each.title.kind.noun in GENERA and stems <= each.title.stems)
            or keyword in each.product["keywords"]
            for each in self._things(words)
        )

    def sells_as_one(self, words: list[str]) -> bool:
        return any(
            re.search(
                r"\w* (?:and |n )?".join(map(singular, Search(wording).name)), phrase_of(each.product["name"])
            )
            for wording in wordings_of(words)
            for each in self._things(wording)
            if JOINT.search(each.product["name"])
        )

    def _things(self, words: list[str]) -> list[Candidate]:
        ranking = self.rank(Wish("", [words]), Search(words))
        return [
            each for each in islice(ranking.candidates if ranking else (), _READ_CLOSELY) if each.is_the_thing
        ]

    def mentions(self, words: list[str]) -> bool:
        return bool(
            self.database.execute(f"SELECT 1 FROM {_BY_WORDS}", _parameters(Search(words))).fetchone()
        )

    def look_for(self, wish: Wish) -> Ranking | None:
        """The strictest search that finds the thing itself, or else the first that finds all of its words."""
        if codes := barcodes_in(wish.text):
            search = Search([wish.text])
            by_code = Source(
                _BY_BARCODE, _parameters(Search(codes)) | {"code": codes[0], "code_with_check": codes[1]}
            )
            if ranking := self._rank(Wish(""), search, by_code, is_exact=True):
                return ranking
        mentioned = None
        for search in searches_for(self.database, wish):
            if ranking := self.rank(wish, search):
                if ranking.best.is_the_thing:
                    return ranking
                mentioned = mentioned or (None if search.dropped else ranking)
        return mentioned

    def rank(self, wish: Wish, search: Search) -> Ranking | None:
        source = Source(
            _BY_CATEGORY if search.by_category else _BY_WORDS, _parameters(search, wish.is_seasoning)
        )
        return self._rank(wish, search, source, is_exact=search.by_category)

    def products(self, ids: list[int]) -> list[sqlite3.Row]:
        return self.database.execute(_PRODUCTS, [json.dumps(ids)]).fetchall()

    def by_id(self, product_id: str) -> Candidate | None:
        ids = self.database.execute("SELECT rowid FROM products WHERE product_id = ?", [product_id])
        products = self.products([row[0] for row in ids])
        return next(
            (Candidate(each, title_of(each["name"], each["brand"]), 0, True) for each in products), None
        )

    def _rank(self, wish: Wish, search: Search, source: Source, *, is_exact: bool) -> Ranking | None:
        scored = self.database.execute(
            f"SELECT r.id, {_SCORE} AS score FROM {source.sql} ORDER BY score DESC, r.id", source.parameters
        )
        reader = _Reader(wish, search, is_exact)

        def read() -> Iterator[Candidate]:
            while scores := dict(map(tuple, scored.fetchmany(_READ_CLOSELY))):
                wanted = filter(reader.allows, self.products(list(scores)))
                batch = [reader.candidate(product, scores[product["id"]]) for product in wanted]
                yield from sorted(batch, key=reader.place_of)

        candidates = Lazily(read())
        best = next(iter(candidates), None)
        return best and Ranking(search, source, best, candidates, is_exact)


class _Reader:
    """Holds a product's name against the wish."""

    def __init__(self, wish: Wish, search: Search, is_exact: bool) -> None:
        self._asked = title_of(" ".join([*search.dropped, *search.name]))
        self._sought = title_of(" ".join(search.name)).stems
        self._phrase = " ".join(map(singular, search.name))
        self._said = frozenset(
            stems_of(" ".join([*wish.hints, *(word for name in wish.names for word in name)]))
        )
        self._said |= self._sought
        self._leanings = USUAL_KINDS.get(self._phrase, frozenset()).union(map(singular, wish.leanings))
        self._unwanted, self._is_fresh = wish.without, wish.is_fresh
        self._present = self._sought if RESTRICTING.isdisjoint(search.words) else frozenset()
        self._joined = singular("".join(search.name))
        self._is_exact = is_exact

    def allows(self, product: sqlite3.Row) -> bool:
        return not any(has_unwanted(product, words) for words in self._unwanted)

    def candidate(self, product: sqlite3.Row, index_score: float) -> Candidate:
        title = title_of(product["name"], product["brand"])
        is_the_thing = self._is_exact or self._is_the_thing(product, title)
        score = index_score + 3 * is_the_thing + 0.6 * len(title.stems & self._said - self._sought)
        # The index takes "Ginger Root" for a root.
        score += 2 * (
            product["noun"] != title.kind.noun == self._asked.kind.noun and product["noun"] in FORMS
        )
        score -= 0.6 * bool(title.stems & _CUT_UP - self._said - self._leanings)
        # A name that the line accounts for, and best of all one that also accounts for the line.
        # The store's first keyword is its own plain name for the product.
        is_called_so = " " in self._phrase and product["keywords"].startswith(f"|{self._phrase}|")
        if title.stems == self._said or (is_called_so and is_the_thing and title.kind == self._asked.kind):
            score += 2.5
        else:
            score += 0.5 * (title.stems <= self._said)
        return Candidate(product, title, score, is_the_thing, index_score)

    def place_of(self, candidate: Candidate) -> float:
        return -candidate.score - 0.7 * bool(candidate.title.stems & self._leanings)

    def _is_the_thing(self, product: sqlite3.Row, title: Title) -> bool:
        asked, kind = self._asked.kind, title.kind
        if title.lacks & self._present:
            return False
        if title.joined and title.joined == self._sought and not title.stems <= self._said:
            return False
        if self._is_fresh and _SPICE_RACK in product["categories"] and kind.noun not in ("pepper", "nutmeg"):
            return False
        if kind.noun == asked.noun:
            return kind.variety == asked.variety
        # "Yams (Sweet Potatoes)" are no potatoes, wherever they are shelved.
        if asked.noun in title.stems and variety_of(asked.noun, title.stems) not in (None, asked.variety):
            return False
        # The apple of "Toaster Pastries, Apple", but not the yogurt of "Total 2%, Plain Yogurt".
        is_flavour = (
            asked.noun in title.stems - {kind.noun} and f" {asked.noun} " not in product["categories"]
        )
        return bool(
            title.stems <= self._said
            or kind.noun == self._joined
            or (
                kind.noun in self._sought
                and kind.noun not in CLASSES
                and asked.noun in title.stems - set(title.lead)
            )
            or (kind.noun in GENERA and title.lead[-2:-1] == [asked.noun] and asked.noun not in _NO_SPECIES)
            or (kind.noun in CUTS and title.lead[-2:-1] == [asked.noun] and asked.noun in MEATS)
            or (f"|{self._phrase}|" in product["keywords"] and not is_flavour)
            or product["section"] == self._phrase
            or self._phrase == phrase_of(product["name"].partition("(")[2])
            or self._sought <= set(stems_of(product["brand"] or ""))
        )


def has_unwanted(product: sqlite3.Row, unwanted: str) -> bool:
    """Whether its name or its ingredients have what a line says "not" to, by either of its names."""
    label = phrase_in(f"{product['name']}, {product['ingredients'] or ''}")
    return any(
        # What a name says is absent is not in `label`, and "not fat free" asks about just that.
        f" {phrase_of(words)} " in (f" {phrase_of(product['name'])} " if "free" in words else label)
        or (phrase_in(words).strip() and phrase_in(words) in label)
        for words in (unwanted, *map(" ".join, other_names(unwanted.split())))
    )


def _parameters(search: Search, is_seasoning: bool = False) -> dict[str, str]:
    stems = [singular(word) for word in search.name]
    phrase = " ".join(map(singular, search.words) if search.by_category else stems)
    return {
        "match": search.expression,
        "noun": stems[-1],
        "spaced_noun": f" {stems[-1]} ",
        "joined": singular("".join(search.name[-2:])),
        "phrase": phrase,
        "spaced": f" {phrase} ",
        "keyword": f"|{phrase}|",
        # Tomatoes are fresh unless the line says otherwise. Juice and dressing are not.
        "shelf": _SPICE_RACK if is_seasoning else "" if stems[-1] in CLASSES else _PRODUCE,
    }
