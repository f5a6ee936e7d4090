import io
import zipfile
from datetime import UTC, datetime

from PIL import Image

from steward.core import clock
from tests.faults.limits.trials import A_BYTE, change_settings, file, later, megabytes, trial
from tests.support.filler import photo
from tests.support.model import scripted_model


@trial("Earliest vintage", step=-1)
@trial("Latest vintage")
async def vintage(call, year):
    later(days=(datetime(2030, 6, 1, tzinfo=UTC) - clock.now()).days)
    await call("cellar", "add_wine", name="Barolo", vintage=year)


@trial("A name")
async def name(call, characters):
    await call("cellar", "add_wine", name="a" * characters)


@trial("A note")
async def note(call, characters):
    await call("cellar", "add_wine", name="Barolo", notes="a" * characters)


@trial("A sentence or a label's text")
async def sentence(call, characters):
    await call("cellar", "identify_wine_from_description", description=("2019 Margaux," * 200)[:characters])


@trial("Bottles in one movement")
async def movement(call, bottles):
    await call("cellar", "add_wine", name="Barolo")
    await call("cellar", "add_stock_movement", id="Barolo", movement_type="in", quantity=bottles)


@trial("`add_wines`", within="full")
async def many_wines(call, count):
    await call("cellar", "add_wines", wines=[{"name": f"Lot {number}x"} for number in range(count)])


@trial("`placements`", within="full")
async def placements(call, count):
    wine = (await call("cellar", "add_wine", name="Barolo", quantity=count))["id"]
    places = [{"id": wine, "bin": f"Bin {number}", "quantity": 1} for number in range(count)]
    await call("cellar", "update_wine_location", placements=places)


@trial("`courses`")
async def courses(call, count):
    await call("cellar", "find_food_pairing", dish="oysters", courses=["lamb"] * count)


@trial("`styles`")
async def styles(call, count):
    await call("cellar", "find_food_pairing", dish="lamb", styles=["Syrah"] * count)


@trial("`enrich_wine` with a model", within="full")
async def enrichment(call, count):
    await many_wines(call, count)
    with scripted_model(call.runtime.settings, {}) as model:
        call.runtime.settings = model.settings
        change_settings(call, enrich_pause_seconds=0)
        return not (await call("cellar", "enrich_wine", preview=True))["next_cursor"]


@trial("An import's size", step=A_BYTE, within="full")
async def large_import(call, size):
    content = b"Name,Vintage\nBarolo,2019" + b"\n".ljust(10_000) * 2_001
    await call("cellar", "import_wines", file=file(content[: megabytes(size)]))


@trial("An import's lines, with the empty ones", within="full")
async def gappy_import(call, lines):
    await call("cellar", "import_wines", file=file(b"Name,Vintage" + b"\n" * (lines - 1) + b"Barolo,2019\n"))


@trial("A line of a CSV file")
async def long_line(call, characters):
    await call("cellar", "import_wines", file=file(b"Name,Vintage\n" + b"Barolo,2019".ljust(characters)))


@trial("A workbook or archive, unpacked", step=A_BYTE, within="full")
async def archive(call, size):
    content, sheet = io.BytesIO(), b"Name,Vintage\nBarolo,2019"
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr("cellar.csv", sheet)
        packed.writestr("padding", bytes(megabytes(size) - len(sheet)))
    await call("cellar", "import_wines", file=file(content.getvalue()))


@trial("An import's rows", within="full")
async def long_import(call, rows):
    lines = ["Name,Vintage", *(f"Lot {number}x,2019" for number in range(rows))]
    await call("cellar", "import_wines", file=file("\n".join(lines).encode()))


@trial("An import's columns")
async def wide_import(call, columns):
    gap = "," * (columns - 2)
    await call("cellar", "import_wines", file=file(f"Name,Winery{gap}Vintage\nBarolo,Roc{gap}1987".encode()))
    return (await call("cellar", "get_wine", id="Barolo"))["vintage"] == 1987


@trial("A photo's size", step=A_BYTE)
async def large_photo(call, size):
    await call(
        "cellar", "add_checked_wine", name="Barolo", sources={}, photo=photo().ljust(megabytes(size), b"\0")
    )


@trial("A photo's pixels", step=0.01, within="full")
async def wide_photo(call, megapixels):
    content = io.BytesIO()
    Image.new("1", (10_000, round(megapixels * 100))).save(content, "PNG")
    await call("cellar", "add_checked_wine", name="Barolo", sources={}, photo=content.getvalue())


@trial("Undo", step=0.01)
async def old_change(call, days):
    change = (await call("cellar", "add_wine", name="Barolo"))["change_id"]
    later(days=days, minutes=-10)
    for _ in range(99):
        await call("cellar", "add_wine", name="Chablis")
    await call("cellar", "undo_change", change_id=change)


@trial("Deleted photos that undo brings back")
async def deleted_photos(call, count):
    deletions = []
    for _ in range(count):
        wine = await call("cellar", "add_checked_wine", name="Barolo", sources={}, photo=photo())
        deletions.append((await call("cellar", "delete_wine", id=wine["id"]))["change_id"])
    await call("cellar", "undo_change", change_id=deletions[0])
    return (await call("cellar", "get_wine", id="Barolo"))["has_photo"]
