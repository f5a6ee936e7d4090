"""What Cellar gets right with no model, through its tools."""

import ast
import csv
import json
import re
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.servers import installation
from steward.cellar.knowledge import dishes, grapes, inference, pairing
from steward.cellar.names import key
from steward.cellar.wine import described
from tests.support.assistant import in_process
from tests.support.needs import shared_data

TYPES = {"Dessert/Port": "fortified", "Rosé": "rose"}


def lines_of(name):
    return [
        json.loads(line) for line in shared_data(f"cellar/{name}").read_text(encoding="utf-8").splitlines()
    ]


def xwines(name):
    with shared_data(f"cellar/xwines/{name}").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [
        row | {column: ast.literal_eval(row[column]) for column in ("Grapes", "Harmonize")} for row in rows
    ]


def as_fields(row):
    """What a label or a shop would tell. The grapes are kept back."""
    kind = TYPES.get(row["Type"], row["Type"].lower())
    return {
        "name": row["WineName"],
        "winery": row["WineryName"],
        "region": row["RegionName"],
        "wine_type": kind,
    }


async def sentences(bench, cellar):
    fields = {
        "price_per_bottle": "price",
        "size_ml": "bottle_size_ml",
        "drink_from": "drink_window_start",
        "drink_to": "drink_window_end",
    }
    right, rows = 0, lines_of("descriptions/sentences.jsonl")
    for row in rows:
        found = await cellar.call("identify_wine_from_description", description=row["text"])
        stated = row.keys() - {"text", "name_contains", "ask"}
        named = row["name_contains"] in (found["name"] or "") if row["name_contains"] else not found["name"]
        asks = "ask" not in row or found["assumptions"]
        if named and asks and all(found[fields.get(field, field)] == row[field] for field in stated):
            right += 1
        else:
            bench.detail(row["text"], found)
    bench.share("Sentences wholly right", right, len(rows), 0.9)


async def later_sentences(bench, cellar, which):
    """Model-written and model-labelled. Only a set's first run is held out; docs/cellar.md has those."""
    with Path(__file__).with_name("cellar_sentences.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["set"] == which]
    right, nearly_right, wrong_yet_sure = 0, 0, 0
    for row in rows:
        found = await cellar.call("identify_wine_from_description", description=row["text"])
        numbers = ("vintage", "quantity", "bottle_size_ml", "price")
        is_nearly_right = (
            words_of(found) == words_of(row)
            and all(float(found[field] or 0) == float(row[field] or 0) for field in numbers)
            and (found["currency"] or "") == row["currency"]
        )
        # A château is its own producer, and is labelled with none.
        winery = key(found["winery"] or "")
        has_producer = winery == key(row["winery"]) if row["winery"] else key(row["name"]).startswith(winery)
        nearly_right += is_nearly_right
        if is_nearly_right and has_producer:
            right += 1
        else:
            wrong_yet_sure += found["confidence"] == "high"
            bench.detail(row["text"], found["name"], found["winery"], found["confidence"])
    bench.share(f"The {which} set of sentences: wholly right", right, len(rows), 0.75)
    bench.share(f"The {which} set: right but for the producer's field", nearly_right, len(rows))
    bench.share(f"The {which} set: right, or not called sure", len(rows) - wrong_yet_sure, len(rows), 0.97)


def words_of(wine):
    return set(key(f"{wine['name'] or ''} {wine['winery'] or ''}").split())


async def real_names(bench, cellar):
    vintages, windows, ends = [], [], []
    for row in lines_of("descriptions/real_names.jsonl"):
        found = await cellar.call("identify_wine_from_description", description=row["text"])
        vintages.append(found["vintage"] == row["vintage"])
        if row["drink_to"]:
            start, end = found["drink_window_start"], found["drink_window_end"]
            windows.append(bool(end) and start <= row["drink_to"] and end >= (row["drink_from"] or 0))
            ends.append(bool(end) and abs(end - row["drink_to"]) <= 4)
        if not vintages[-1] or (row["drink_to"] and not windows[-1]):
            bench.detail(
                row["text"],
                row["drink_from"],
                row["drink_to"],
                found["drink_window_start"],
                found["drink_window_end"],
            )
    bench.share("Windows that end within four years of CellarTracker's", sum(ends), len(ends), 0.7)
    bench.share("Vintages of real names", sum(vintages), len(vintages), 1)
    bench.share(
        "Windows that overlap CellarTracker's (none counts as wrong)", sum(windows), len(windows), 0.85
    )


async def merchants_windows(bench, cellar):
    """Everyday wines. Many are named by an unknown château alone, and rightly get no window."""
    rows, gaps = outside("merchant_windows.csv"), []
    for row in rows:
        found = await cellar.call("identify_wine_from_description", description=row["name"])
        if end := found["drink_window_end"]:
            gaps.append(abs(end - int(row["window"][-4:])))
    bench.share("A merchant's wines that get a window", len(gaps), len(rows))
    bench.share(
        "Those that end within four years of the merchant's", sum(gap <= 4 for gap in gaps), len(gaps), 0.7
    )


def shop_grapes(bench):
    """From a listing's name, place and colour. A guess of low confidence is not saved, and is no answer."""
    answers, listed = [], 0
    for row in outside("shop_listings.csv"):
        if truth := {grape.name for grape in grapes.named_in(row["grapes"].replace("%", ","))}:
            kind = "white" if row["type"] == "Hvitvin" else "red"
            wine = described({"name": row["name"], "region": row["subdistrict"], "wine_type": kind})
            listed += 1
            if (guess := inference.infer(wine).get("grapes")) and guess.confidence != "low":
                answers.append(guess.value[0] in truth)
    bench.share("A shop's listings: grapes answered", len(answers), listed)
    bench.share("A shop's listings: answers right", sum(answers), len(answers), 0.97)


async def grape_guesses(bench, cellar, file):
    """A guess is right if its first grape is among the wine's."""
    tally, rows = Counter(), xwines(file)[: bench.size(None, 5)]
    for row in rows:
        wine = await cellar.call("add_wine", **as_fields(row))
        result = await cellar.call("enrich_wine", id=wine["id"], preview=True)
        await cellar.call("undo_change")
        if guess := next((each["filled"].get("grapes") for each in result["wines"]), None):
            truth = {grape.name for grape in grapes.named_in(" , ".join(row["Grapes"]))}
            is_right, is_sure = guess["value"][0] in truth, guess["confidence"] == "high"
            tally.update(answered=1, right=is_right, sure=is_sure, sure_right=is_sure and is_right)
            if is_sure and not is_right:
                bench.detail(as_fields(row), guess["value"], row["Grapes"])
    bench.share(f"{file}: grapes answered", tally["answered"], len(rows), 0.7)
    bench.share(f"{file}: answers right", tally["right"], tally["answered"])
    bench.share(f"{file}: answered with high confidence", tally["sure"], len(rows))
    bench.share(f"{file}: high-confidence answers right", tally["sure_right"], tally["sure"], 0.95)


def pairings(bench):
    """Both ways round, against a baseline that has learnt each type's tags from the other 671 wines."""
    tags_of_type, wines_of_type = defaultdict(Counter), Counter()
    for row in xwines("knowledge_base.csv"):
        tags_of_type[row["Type"]].update(row["Harmonize"])
        wines_of_type[row["Type"]] += 1
    rows = xwines("dev_yardstick.csv")
    foods = {
        tag: dish
        for tag in sorted(set().union(*tags_of_type.values()))
        if (dish := dishes.understand(tag.replace("Maturated", "Matured")))
    }

    def profile(row):
        return pairing.profile_of(described(as_fields(row) | {"grapes": row["Grapes"]}))

    def ours(row, tag):
        return pairing.judge(profile(row), foods[tag])[0]

    def our_foods(row):
        """The first three that `enrich_wine` writes into `food_pairings`."""
        return set(map(dishes.understand, pairing.foods_for(profile(row))[:3]))

    def foods_by_type(row):
        return {foods[tag] for tag in sorted(foods, key=lambda tag: -by_type(row, tag))[:3]}

    def by_type(row, tag):
        return tags_of_type[row["Type"]][tag] / wines_of_type[row["Type"]]

    common = [tag for tag in foods if sum(tag in row["Harmonize"] for row in rows) >= 5]
    for name, score in (("Cellar", ours), ("by-type baseline", by_type)):
        hits = [
            tag in row["Harmonize"]
            for tag in common
            for row in sorted(rows, key=lambda row: -score(row, tag))[:5]
        ]
        bench.share(f"Top five wines for a food that carry its tag, {name}", sum(hits), len(hits))
    commonest = Counter((row["Type"], row["Grapes"][0]) for row in xwines("knowledge_base.csv"))
    of_style = {(row["Type"], row["Grapes"][0]): row for row in reversed(rows)}
    five = [of_style[style] for style, _ in commonest.most_common() if style in of_style][:5]
    hits = [tag in row["Harmonize"] for tag in common for row in five]
    bench.share("The same, always a wine of each of the five commonest styles", sum(hits), len(hits))
    for name, three in (("Cellar", our_foods), ("by-type baseline", foods_by_type)):
        hits = sum(len(three(row) & {foods[tag] for tag in row["Harmonize"] if tag in foods}) for row in rows)
        bench.share(f"Top three foods for a wine that are tagged, {name}", hits, 3 * len(rows))


def outside(name):
    with shared_data(f"cellar/outside/{name}").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


async def rated_pairings(bench):
    """A cellar has one bottle of each of the 30 commonest wines. Are its three for a food rated with it?"""

    def spaced(text):
        return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)

    good = [row for row in outside("pairing_ratings.csv") if float(row["rating"]) >= 3.5]
    commonest = [wine for wine, _ in Counter(spaced(row["wine"]) for row in good).most_common(30)]
    liked = defaultdict(set)
    for row in good:
        liked[spaced(row["food"])].add(spaced(row["wine"]))
    foods = sorted(food for food, wines in liked.items() if len(wines) >= 3)[: bench.size(None, 6)]
    tallies = defaultdict(Counter)
    with installation() as steward:
        async with in_process("cellar", steward.settings) as cellar:
            await cellar.call("add_wines", wines=[{"name": name} for name in commonest])
            for food in foods:
                found = await cellar.call("find_food_pairing", dish=food, limit=3)
                ours = {wine["name"] for wine in found["pairings"]}
                tallies["second" if zlib.crc32(food.encode()) % 2 else "first"].update(
                    ours=len(ours & liked[food]),
                    baseline=len(liked[food].intersection(commonest[:3])),
                    places=3,
                )
    for half, tally in sorted(tallies.items()):
        bench.share(
            f"Three wines for a food that people rated, {half} half: Cellar", tally["ours"], tally["places"]
        )
        bench.share(f"The same, {half} half: the three commonest", tally["baseline"], tally["places"])


async def labels(bench, cellar):
    """The 50 labelled wines among the 751 others, from the recorded OCR lines."""
    others = [as_fields(row) for row in xwines("knowledge_base.csv") + xwines("dev_yardstick.csv")]
    for start in range(0, bench.size(len(others), 0), 500):
        await cellar.call("add_wines", wines=others[start : start + 500])
    truth = {row["file"]: row for row in lines_of("labels/truth.jsonl")}
    first, vintages = [], []
    for row in truth.values():
        row["id"] = (
            await cellar.call("add_wine", **{field: row[field] for field in ("name", "winery", "region")})
        )["id"]
    for seen in lines_of("labels/rapidocr_text.jsonl"):
        row = truth[seen["file"]]
        found = await cellar.call("identify_wine_from_label", label_text="\n".join(seen["lines"]) or "?")
        first.append([match["id"] for match in found["matches"][:1]] == [row["id"]])
        vintages.append(found["vintage"] == row["vintage_on_label"])
        if not (first[-1] and vintages[-1]):
            bench.detail(
                row["winery"],
                row["name"],
                seen["lines"],
                [match["label"] for match in found["matches"][:2]],
                found["vintage"],
            )
    bench.share("Labels with the right wine first", sum(first), len(first), 0.85)
    bench.share("Labels with the right vintage, or rightly none", sum(vintages), len(vintages))


async def measure(bench):
    with installation() as steward:
        async with in_process("cellar", steward.settings) as cellar:
            await sentences(bench, cellar)
            await later_sentences(bench, cellar, "first")
            await later_sentences(bench, cellar, "second")
            await later_sentences(bench, cellar, "third")
            await real_names(bench, cellar)
            await merchants_windows(bench, cellar)
            await grape_guesses(bench, cellar, "dev_yardstick.csv")
            await grape_guesses(bench, cellar, "knowledge_base.csv")
            shop_grapes(bench)
            pairings(bench)
            await labels(bench, cellar)
    await rated_pairings(bench)
