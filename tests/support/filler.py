"""Fills every table of every app for one user, through real operations."""

import base64
import io
import json
import tempfile
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import anyio
import numpy as np
from PIL import Image
from safetensors.numpy import save_file
from sqlalchemy import func, select

from steward import apps
from steward.accounts.app import build_account
from steward.core import clock
from steward.core.addresses import is_loopback
from steward.core.calls.caller import OWNER, Origin
from steward.core.calls.runtime import running
from steward.core.calls.service import LocalService
from steward.core.manifest import app_names
from steward.core.storage.ownership import metadata
from steward.core.storage.tables import limit_overrides, own_settings
from steward.grocery import samples as groceries
from steward.ping.storage.tables import devices
from steward.study.tables import vectors
from tests.study import samples
from tests.support.loopback import Reply, serving

A_WEEK = 7 * 24 * 3600
SHEET = """\
Winery;Name;Region;Vintage;Quantity;Price;Drink from;Drink until
Cave du Bisse Perdu;Petite Arvine;Valais;2020;6;31.50;2021;{year}
Cascina Nebbia Alta;Barolo;Barolo;2019;3;64;{year};2060
"""
FIRST_PURCHASE = {
    "name": "Côte-Rôtie",
    "winery": "Domaine de la Roche Grise",
    "vintage": 2018,
    "quantity": 4,
    "price": 69.1234,
    "currency": "EUR",
    "notes": "=A gift from <Zoë> 🍷",
    "request_id": "first-purchase",
}


@asynccontextmanager
async def operations(settings, caller=OWNER):
    """Yields `call(app, operation, **arguments)`, on one runtime. `account` is an app here too."""
    async with running(settings) as runtime:
        services = {
            app.name: LocalService(app, runtime) for app in (*map(apps.build, app_names()), build_account())
        }

        async def call(app, operation, /, *, seconds=150, caller=caller, **arguments):
            return await services[app].invoke(Origin(caller, "api", seconds), operation, arguments)

        call.runtime = runtime
        yield call


async def fill(settings, caller=OWNER):
    """Returns the ids that were made, by kind, and a bearer `token`. The user must exist and have no data."""
    assert is_loopback(urlsplit(settings.ntfy_url).hostname), "The phone is left pointing at ntfy_url."
    typed = []
    with tempfile.TemporaryDirectory() as folder, serving(partial(_ntfy, typed)) as ntfy:
        changes = {"embeddings": True, "embedding_model": _tiny_model(Path(folder)), "model": None}
        settings = settings.model_copy(update=changes | {"allow_private_addresses": True})
        async with operations(settings, caller) as call:
            await groceries.fill(partial(call, "grocery", caller=replace(caller, admin=True)))
            ids = {
                "store": groceries.STORE,
                **await _cellar(partial(call, "cellar")),
                **await _study(partial(call, "study")),
                **await _ping(partial(call, "ping"), ntfy, typed),
                **await _account(partial(call, "account")),
            }
        async with running(settings) as runtime:
            await runtime.as_user(caller.id, partial(_settle, settings.ntfy_url), write=True)
    return ids


def row_counts(database, user=OWNER.id):
    """How many rows the user has in each table that has owners."""
    # A table is known once its app has been imported.
    for name in app_names():
        apps.build(name)
    with database.as_user(user) as tx:
        owned = [table for table in metadata.sorted_tables if "owner_id" in table.c]
        return {table.name: tx.scalar(select(func.count()).select_from(table)) for table in owned}


def photo(colour="maroon"):
    file = io.BytesIO()
    Image.new("RGB", (24, 32), colour).save(file, "PNG")
    return file.getvalue()


async def _cellar(call):
    sheet = SHEET.format(year=clock.now().year).encode()
    await call("import_wines", file={"name": "wines.csv", "content": sheet})
    wine = (await call("add_wine", **FIRST_PURCHASE))["id"]
    await call("add_stock_movement", id=wine, movement_type="out", notes="With the lamb.")
    await call(
        "add_wine",
        name="Barolo",
        winery="Cascina Nebbia Alta",
        vintage=2019,
        status="on_order",
        merchant="Enoteca Esempio",
    )
    await call("enrich_wine", use_model=False)
    await call("keep_wine_photo", id=wine, photo=photo())
    cellar = (await call("add_cellar", name="Under the stairs", shelves=2, rows=3, columns=4))["id"]
    await call("update_wine_location", id=wine, cellar=cellar, shelf=1, row=2, column=3, quantity=1)
    await call("update_wine_location", id="Barolo", bin="Wooden case")
    await call("delete_wine", id="Petite Arvine")
    await call("undo_change")
    noted = await call("add_tasting_note", id=wine, rating=4.5, notes="Violets and black olive.")
    await call("send_alerts")
    await call("set_daily_alerts", on=True)
    details = await call("get_wine", id=wine)
    return {
        "wine": wine,
        "winery": details["winery_id"],
        "cellar": cellar,
        "location": details["wine_locations"][0]["id"],
        "change": noted["change_id"],
        "note": noted["id"],
    }


async def _study(call):
    lecture = samples.pdf([[(18, "The spleen"), "The spleen filters old red cells out of the blood."]])
    files = {
        "heart.md": samples.HEART.encode(),
        "Układ krążenia.txt": samples.KRAZENIE.encode("cp1250"),
        "spleen.pdf": lecture,
    }
    uploads = [{"name": name, "content": content} for name, content in files.items()]
    await call("add_material", files=uploads, category="anatomy")
    await call("embed_materials")
    # With no time to wait, a file is left to a job, which keeps the reason why it could not be read.
    await call("add_material", files=[{"name": "locked.pdf", "content": samples.locked_pdf()}], seconds=0)
    while "password" not in json.dumps(await call("list_materials")):
        await anyio.sleep(0.05)
    test = await call("utworz_test", context="@heart", questionCount=2)
    await call("score_test", id=test["id"], answers=["", samples.key_of(test["questions"][1])[1]])
    await call("flashcards", context="@Układ krążenia.txt", cardCount=3)
    card = (await call("due_cards"))["cards"][0]["id"]
    await call("review_card", id=card, rating="good")
    await call("ask", input="@heart.md where does the mitral valve lie? /podsumuj", cell_id="valves")
    cell = await call("save_cell", type="note", content="**Exam on Friday.**")
    picture = f'<img src="data:image/png;base64,{base64.b64encode(photo()).decode()}">'
    gift = f"[html]{picture}Which valve lies on the left? {{=The mitral valve ~The pulmonary valve}}"
    await call("import_questions", file={"name": "paper.gift", "content": gift.encode()})
    await call("link_items")
    plan = await call("plan_exam", date=str(clock.now().date() + timedelta(days=700)), time_zone="UTC")
    await call("mark_read", ids=[plan["read"][0]["id"]])
    made = {"material": "heart.md", "result": test["id"], "card": card, "cell": cell["id"]}
    paper = await call("get_result", id=(await call("draw_test", files=["paper.gift"]))["id"])
    made["picture"] = paper["evidence"][0]["pictures"][0]
    return made | {"plan": plan["id"], "section": plan["read"][0]["id"]}


async def _ping(call, ntfy, typed):
    ask = partial(call, "ping", wait=False, project="shop", branch="main", agent="builder")
    await call("queue_add", text="Yes", match="run the tests", project="shop")
    await ask(message="May I run the tests?")
    queued = await call("queue_add", text="After lunch", match="deploy")
    phone = await call("set_up_phone", server=ntfy)
    answered = (await ask(message="Keep the old address?", options=["Keep", "Drop"]))["notification_id"]
    reply = {
        "event": "message",
        "id": "typed",
        "topic": phone["topic"],
        "message": f"#{answered} 1: For a year.",
    }
    typed.append(reply | {"time": int(clock.now().timestamp())})
    await call("wait_for_response", notification_id=answered)
    listing = [{"name": "pages.txt", "content": b"2019\n2020\n"}]
    waiting = await ask(message="What shall the archive be called?", expires_in_seconds=A_WEEK, files=listing)
    await call("check_in", asker="session", agent="claude-7f2k", project="shop", state="working")
    await call("tell", to="shop", text="Open the pull request.")
    await call("set_quiet_hours", hours="22:00-07:00", time_zone="Europe/Zurich")
    # No withdrawal is left due.
    await call("cleanup")
    return {
        "ping": waiting["notification_id"],
        "answered_ping": answered,
        "queued_answer": queued["id"],
        "device": phone["id"],
    }


async def _account(call):
    await call("set_language", language="pl")
    token = await call("create_token", name="Laptop")
    return {"token": token["text"], "token_id": (await call("list_tokens"))["tokens"][0]["id"]}


def _settle(ntfy_url, tx):
    """What `admin set-limit` does, and no mention of a port or a folder that is about to go."""
    tx.put(own_settings, currency="CHF")
    tx.put(limit_overrides, name="ping.automatic", per_hour=1)
    tx.execute(devices.update().values(address=ntfy_url, name="phone"))
    tx.execute(vectors.update().values(model="tiny"))


def _ntfy(typed, request):
    return Reply("".join(f"{json.dumps(reply)}\n" for reply in typed) if request.method == "GET" else {})


def _tiny_model(folder):
    """A BERT with three words and no layers."""
    words = {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": words, "unk_token": "[UNK]"},
    }
    config = {"model_type": "bert", "hidden_size": 4, "num_hidden_layers": 0, "layer_norm_eps": 1e-12}
    shapes = {
        "word_embeddings.weight": (3, 4),
        "position_embeddings.weight": (128, 4),
        "token_type_embeddings.weight": (1, 4),
        "LayerNorm.weight": (4,),
        "LayerNorm.bias": (4,),
    }
    random = np.random.default_rng(0)
    weights = {f"embeddings.{name}": random.random(shape, np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "modules.json").write_text(json.dumps([{"type": "sentence_transformers.models.Pooling"}]))
    (folder / "1_Pooling").mkdir(exist_ok=True)
    (folder / "1_Pooling" / "config.json").write_text(json.dumps({"pooling_mode": "mean"}))
    return str(folder)
