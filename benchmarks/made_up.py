"""Data of any size for each app, the same in every run."""

import itertools
import json
import random

from steward.grocery.catalogue.saved_hits import Lines, load_hits
from steward.grocery.store.cache import Cache
from steward.study.documents.language import sentences
from tests.grocery.whole_store import full_store
from tests.support.needs import shared_data

STORE, PRODUCTS = "108", 30_665
SHOPPING_LIST = [
    *("milk", "eggs", "butter", "bread", "bananas", "chicken breast", "greek yogurt", "cheddar cheese"),
    *("rice", "pasta", "olive oil", "coffee", "peanut butter", "orange juice", "tomatoes", "ice cream"),
    *("cereal", "black beans", "chips", "salsa"),
]
PASSAGES_IN_A_FILE = 500

_REGIONS = [
    *("Pauillac", "Pomerol", "Barolo", "Rioja", "Mosel"),
    *("Dézaley", "Napa Valley", "Meursault", "Douro", "Ticino"),
]
_CUVEES = [
    *("Réserve", "Tradition", "Vieilles Vignes", "Sélection"),
    *("Prestige", "Classique", "Les Terrasses", "Le Clos"),
]
_SYLLABLES = ["bel", "mon", "ta", "ri", "vau", "lan", "cor", "gi", "ser", "pa", "dou", "fon"]


def wines():
    """Without end, and no two alike."""
    draw = random.Random(1)
    for number in itertools.count():
        vintage = draw.randint(1995, 2024)
        yield {
            "name": f"{draw.choice(_CUVEES)} No. {number}",
            "winery": f"Domaine {''.join(draw.choices(_SYLLABLES, k=3)).title()}",
            "region": draw.choice(_REGIONS),
            "wine_type": draw.choice(["red", "red", "white"]),
            "grapes": draw.sample(["Merlot", "Syrah", "Nebbiolo", "Riesling", "Chardonnay"], 2),
            "vintage": vintage,
            "quantity": draw.randint(1, 12),
            "price": draw.randint(12, 300),
            "drink_window_start": vintage + 3,
            "drink_window_end": vintage + draw.randint(8, 30),
        }


def full_name(wine):
    return f"{wine['winery']} {wine['name']}"


async def fill_cellar(cellar, held):
    """Returns the wines' ids. The first has a tasting note and a place."""
    ids = []
    for start in range(0, len(held), 500):
        ids += (await cellar.call("add_wines", wines=held[start : start + 500]))["ids"]
    await cellar.call("add_tasting_note", id=ids[0], rating=4.5, notes="Cassis and cedar.")
    await cellar.call("update_wine_location", id=ids[0], cellar="Home", shelf=1, row=1, column=1)
    return ids


def write_hits(path, count):
    """Past a whole store's count, its products come again under new ids."""
    ids = dict.fromkeys(("productId", "productID", "skuId"), "<id>") | {"objectID": f"{STORE}-<id>"}
    records = itertools.islice(full_store(), count)
    lines = {int(record["productId"]): json.dumps(record | ids) + "\n" for record in records}
    with path.open("w", encoding="utf-8") as file:
        for copy in range(max(1, count // PRODUCTS)):
            file.writelines(line.replace("<id>", str(own + copy * 10**7)) for own, line in lines.items())
    return path


def load_store(settings, hits):
    snapshots = Cache(settings).snapshots(STORE)
    snapshots.folder.mkdir(parents=True, exist_ok=True)
    with hits.open("rb") as lines:
        load_hits(snapshots, STORE, Lines(lines), lambda: None)


def retrieval_rows(name):
    lines = shared_data(f"study/retrieval/{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def passages(count):
    """Runs of five sentences from the Polish passages."""
    texts = [each["text"] for each in retrieval_rows("pl.passages")]
    pool = [sentence for text in texts for sentence in sentences(text) if len(sentence) < 350]
    starts = random.Random(1).choices(range(len(pool) - 5), k=count)
    return [" ".join(pool[start : start + 5]) for start in starts]


def questions():
    return [each["question"] for each in retrieval_rows("pl.questions")[::20]]


async def fill_library(study, held):
    for number, start in enumerate(range(0, len(held), PASSAGES_IN_A_FILE)):
        text = "\n".join(f"# -\n{passage}" for passage in held[start : start + PASSAGES_IN_A_FILE])
        await study.call("add_material", title=f"file{number}", text=text)
