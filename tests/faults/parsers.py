"""The parsers that we wrote, each with sound input to start from, and ways to spoil that input."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from steward.cellar import amounts
from steward.cellar.knowledge import dishes
from steward.cellar.parsing import descriptions, labels
from steward.cellar.sheets import reader, table
from steward.core.errors import StewardError
from steward.grocery.catalogue.rows import Rows
from steward.grocery.products import sizes
from steward.grocery.products.hits import read_hit
from steward.ping import answers
from steward.study.documents import plain
from steward.study.documents.pdf import layout
from steward.study.documents.pdf.raw import RawPage, RawPdf
from steward.study.ingest import store
from steward.study.library.catalogue import Catalogue, Material
from steward.study.line import completion, parser
from tests.grocery.records import hit, panel
from tests.study.samples import HEART, KRAZENIE

MARKS = [
    *" \n\t.,;:-–/\\@#*_`'\"()[]<>&+%=|$€0 1aAż²٣½\u0301\xa0\ufeff",
    "\r\n",
    "İ",
    "ß",
    "ﬃ",
    "🍷",
    "1,",
    "1.",
    "a ",
]
NUMBERS = [
    "0",
    "00",
    "0/0",
    "1/0",
    "-1",
    "1e99",
    "1e-99",
    "nan",
    "inf",
    "9" * 12,
    "9" * 30,
    "9" * 400,
    "2019",
    "31.02.2020",
    "0000-00-00",
]
_TOKEN = re.compile(r"\w+|\W")

SHEETS = [
    "Winery;Name;Vintage;Quantity;Price;Size;Purchase date;Drink from;Drink "
    "until;Rating;Grapes;Cellar;Shelf;Row;Column\n"
    "Roc;Pauillac;2019;6;CHF 1'250.50;75cl;24.12.2021;2025;2040;4.5;Merlot 60%, Malbec;Home;1;2;3\n"
    'Huppe;"Sancerre, blanc";NV;2 x 6;26,50 €;Magnum;2021-03-04;;2030;92/100;;;;;',
    "iWine,Wine,Producer,Vintage,Quantity,Pending,Price,Currency,Size,Locale,BeginConsume,EndConsume,PScore,Location,Bin\n"
    '1,Roc Pauillac,Roc,1001,3,1,45.5,USD,750ml,"France, Bordeaux, Pauillac",2020,9999,90,Home,A1',
]
HIT = hit(
    1,
    "Hill 2% Milk Chocolate, Family Pack",
    size="12/12 fl oz",
    consumerBrandName="Hill",
    upc=["00077890944271"],
    ingredients="Sugar, whey (milk), cocoa butter; <b>soy</b> lecithin. Contains 2% or less of: salt.",
    allergensAndWarnings="Contains milk and tree nuts (almonds). May contain peanuts. Free from egg.",
    nutrition=panel(150, 8, 12, 8, "240", "mL", "about 16", "1 1/2 cups (40 g)"),
    price_inStoreLoyalty={"amount": 4.0, "unitPrice": "$2.29/lb."},
    loyaltyInstoreDiscount=[{"name": "Buy 2 for $4.00", "expiryDate": "2099-01-01T04:59:59.999Z"}],
    isSoldByWeight=False,
    onlineApproxUnitWeight=4.87,
    lastUpdated="2026-01-01T00:00:00Z",
)
NOTES = [
    HEART,
    KRAZENIE,
    "Title\n=====\n\n| a | b |\n|---|---|\n\n"
    "1. **Term** (T): a [thing](x) of 5-10 mg, found in 1905.\n```\ncode\n```",
]
_FILES = Catalogue(
    [Material(name, name, "rok 1", "md", 20, 20, "en", name) for name in ("a.pdf", "my notes (1).md")]
)


@dataclass(frozen=True)
class Parser:
    parse: Callable[[str], object]
    sound: list[str]
    longest: int | None = None
    """The most characters that can reach it."""
    refuses_with: type[Exception] = StewardError


def _in_each_text_of_a_hit(text):
    record = json.loads(
        re.sub(r'(?<=[:[] )"[^"]*"|(?<=\[)"[^"]*"', lambda _: json.dumps(text), json.dumps(HIT))
    )
    Rows().add("1", text or "x", read_hit(record))


def _pdf_text(text):
    lines = text.replace("\r\n", "\n").split("\n")
    page = RawPage("\r\n".join(lines), [18.0 if len(each) < 12 else 11.0 for each in lines], "", False)
    store.index("a.pdf", layout.lay_out(RawPdf([page] * 3, [])))


_LINES = [
    '@a.pdf:3-7 @"my notes" explain mg/kg /utworz 10 hard + /tłumacz na polski',
    "@rok 1/a.pdf str. 3 /fiszka 5 kart",
]
_SENTENCES = [
    "I bought six bottles of 2019 Château Margaux at CHF 1'450.50 each on 3 March 2021, drink 2030-2060",
    "2 Kisten à 6 Magnum Barolo Riserva '16 von Conterno für 300 € total, trinken bis 2040",
    "une demi-douzaine de Chablis 1er cru NV 75cl pour 45,50 euros la bouteille",
]
_TEXTS = re.findall(r': "([^"]*)"', json.dumps(HIT))
PARSERS = {
    "study line": Parser(lambda text: parser.parse(text, _FILES), _LINES, 200_000),
    "completion": Parser(lambda text: completion.endings(text, ["a.pdf", "my notes.md"]), _LINES, 200_000),
    "notes": Parser(lambda text: store.index("a.md", plain.read_pages("a.md", text)), NOTES),
    "PDF text": Parser(_pdf_text, NOTES),
    "wine sentence": Parser(lambda text: descriptions.read(text, ["Conterno"]), _SENTENCES, 2000),
    "label": Parser(
        lambda text: labels.read(text.splitlines()), ["CHÂTEAU ROC\nPauillac\n2019\n13,5% vol 75 cl"], 2000
    ),
    "dish": Parser(dishes.understand, ["grilled lamb with mint, no garlic"], 500),
    "money": Parser(amounts.price, ["CHF 1'250.50", "Fr. 45.–", "1.234,56 €", "1e3"], None, ValueError),
    "bottle size": Parser(amounts.bottle_ml, ["75cl", "0,75", "Magnum (1.5L)"], None, ValueError),
    "pack size": Parser(sizes.size_of, ["12/12 fl oz", "6-12 oz", "1 1/2 lb.", "2 x 0.5 gallon"]),
    "import": Parser(
        lambda text: reader.read(table.find(text.encode(), None, None, {}, {}), reader.Reading(), "CHF"),
        SHEETS,
    ),
    "catalogue hit": Parser(_in_each_text_of_a_hit, _TEXTS),
    "typed answer": Parser(
        lambda text: answers.typed(text, ["Yes", "No"]), ["2: after lunch", "yes, but"], 8000
    ),
}


def spoiled(sound, random):
    """One of the texts, with a few of its words and marks dropped, swapped, repeated or replaced."""
    tokens = _TOKEN.findall(random.choice(sound))
    others = _TOKEN.findall(" ".join(sound))
    for _ in range(random.randint(1, 5)):
        at = random.randrange(len(tokens) + 1)
        new = random.choice(random.choice([MARKS, NUMBERS, others, [""]]))
        tokens[at : at + random.choice([0, 1, 1, 3])] = [new] * random.choice([1, 1, 1, 2, 40])
    return "".join(tokens)


def pumped(sound, random):
    """A start, a short piece to repeat, and an end: the shape of input on which a pattern backtracks."""
    tokens = _TOKEN.findall(random.choice(sound))
    at = random.randrange(len(tokens))
    piece = random.choice(
        [tokens[at : at + random.randint(1, 3)], random.choices(MARKS, k=random.choice([1, 1, 2]))]
    )
    return "".join(tokens[:at]), "".join(piece), random.choice(["", "!", "".join(tokens[at:])])


def spoiled_json(value, random):
    """The same for one or two values anywhere in a JSON document."""
    if isinstance(value, dict) and value and random.random() < 0.9:
        return value | {key: spoiled_json(value[key], random) for key in random.choices(list(value), k=2)}
    if isinstance(value, list) and value and random.random() < 0.8:
        return [spoiled_json(each, random) for each in value]
    if isinstance(value, str) and random.random() < 0.7:
        return spoiled([value or "a"], random)
    return random.choice(
        [
            None,
            True,
            0,
            -1,
            1e-320,
            1e11,
            1e308,
            10**30,
            float("nan"),
            "",
            "\0",
            "\ud800",
            [],
            {},
            [[1]],
            {"a": {}},
        ]
    )
