"""The sample data of `steward demo`. The places are real, and the wineries are made up."""

from datetime import date, timedelta
from itertools import product

from steward.cellar.fields import today
from steward.core.calls.service import Invoke

# Winery, name, region, age in years, bottles, price, months since the purchase, and window from this year.
WINES = [
    ("Quinta do Corvo Manso", "Vintage Port", "Port", 15, 3, 74, 23, (2, 25)),
    ("Château Roc des Brumes", "Pauillac", "Pauillac", 10, 6, 82, 22, (-1, 16)),
    ("Bodegas Piedra Lenta", "Rioja Gran Reserva", "Rioja", 17, 6, 44, 21, (-7, 1)),
    ("Domaine des Trois Murets", "Dézaley Grand Cru", "Dézaley", 4, 12, 29, 19, (-2, 6)),
    ("Clos de la Huppe", "Sancerre", "Sancerre", 7, 3, 26, 18, (-6, -1)),
    ("Weingut Eulenstein", "Riesling Kabinett", "Mosel", 5, 6, 21, 16, None),
    ("Podere Vento Fermo", "Brunello di Montalcino", "Brunello di Montalcino", 7, 6, 58, 14, (2, 17)),
    ("Château Lune d'Ambre", "Sauternes", "Sauternes", 12, 3, 48, 13, None),
    ("Cantina Sasso Chiaro", "Merlot Riserva", "Ticino", 6, 6, 38, 11, (-2, 5)),
    ("Domaine de la Roche Grise", "Côte-Rôtie", "Côte-Rôtie", 5, 4, 69, 9, None),
    ("Cave du Bisse Perdu", "Petite Arvine", "Valais", 3, 6, 31, 7, (-2, 1)),
    ("Kestrel Gully", "Pinot Noir", "Central Otago", 4, 4, 46, 6, (-1, 6)),
    ("Mas des Cigales Bleues", "Bandol Rosé", "Bandol", 2, 6, 27, 5, (-1, 2)),
    ("Cascina Nebbia Alta", "Barolo", "Barolo", 5, 6, 64, 4, (3, 19)),
    ("Maison Aubeline", "Blanc de Blancs", "Champagne", 9, 4, 59, 3, (-2, 7)),
    ("Domaine Pierrefolle", "Meursault", "Meursault", 8, 3, 72, 2, (-5, 1)),
    ("Château Hautelande", "Saint-Émilion", "Saint-Émilion", 11, 6, 54, 1, (-3, 9)),
]
# The wine, months ago, bottles, and the rating and note if there was one.
OPENED = [
    ("Rioja", 19, 1, 4.5, "Dried cherry, leather and dill. Silky."),
    ("Dézaley", 17, 2, None, None),
    ("Sancerre", 15, 2, 3.5, "Flinty, but the fruit is fading."),
    ("Riesling", 14, 1, 4, "Lime and slate. Just right with a green curry."),
    ("Dézaley", 12, 3, 4, "Honey and wet stone. Our fondue wine."),
    ("Sauternes", 12, 1, 5, "Apricot and saffron, with Roquefort."),
    ("Rioja", 10, 2, None, None),
    ("Merlot", 8, 2, 4, "Plum and cedar. Better after an hour."),
    ("Pauillac", 7, 1, 4, "Still firm. Wait two years for the next."),
    ("Arvine", 6, 2, 4.5, "Rhubarb, grapefruit and a salty finish."),
    ("Bandol", 4, 3, 4, "Dry and savoury. Gone too quickly."),
    ("Pinot", 3, 1, None, None),
    ("Blancs", 2, 1, 4.5, "Brioche and lemon peel, with very fine bubbles."),
    ("Meursault", 1, 1, 5, "Hazelnut and butter, at its peak."),
    ("Hautelande", 0, 1, 4.5, "Black plum, graphite and soft tannin. Lovely with the lamb."),
]
RACK = "Under the stairs"
SHELVES = [
    {"Hautelande": 5, "Pauillac": 5, "Barolo": 6, "Rioja": 3, "Pinot": 3},
    {"Dézaley": 6, "Meursault": 2, "Arvine": 4, "Blancs": 3, "Bandol": 3, "Sauternes": 2},
]
ROWS, COLUMNS = 4, 6


async def fill(call: Invoke) -> None:
    await call("import_wines", file={"name": "sample-wines.csv", "content": _sheet().encode()})
    await call("enrich_wine", use_model=False)
    for wine, months, bottles, rating, notes in OPENED:
        day = _months_ago(months)
        await call("add_stock_movement", id=wine, movement_type="out", quantity=bottles, movement_date=day)
        if rating:
            await call("add_tasting_note", id=wine, rating=rating, notes=notes, tasted_at=day)
    await call("add_cellar", name=RACK, shelves=len(SHELVES), rows=ROWS, columns=COLUMNS)
    placements = [
        {"id": wine, "cellar": RACK, "shelf": shelf, "row": row + 1, "column": column + 1}
        for shelf, counts in enumerate(SHELVES, 1)
        for wine, (row, column) in zip(
            (wine for wine, count in counts.items() for _ in range(count)),
            product(range(ROWS), range(COLUMNS)),
            strict=False,
        )
    ]
    await call("update_wine_location", placements=[*placements, {"id": "Brunello", "bin": "Wooden case"}])


def _sheet() -> str:
    year = today().year
    lines = ["Winery;Name;Region;Vintage;Quantity;Price;Purchase date;Drink from;Drink until"]
    for winery, name, region, age, bottles, price, months, window in WINES:
        ends = [year + end for end in window] if window else ["", ""]
        cells = [winery, name, region, year - age, bottles, price, _months_ago(months), *ends]
        lines.append(";".join(map(str, cells)))
    return "\n".join(lines)


def _months_ago(months: int) -> date:
    return today() - timedelta(days=30 * months + 2)
