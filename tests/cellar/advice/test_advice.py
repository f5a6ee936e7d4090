import anyio
import mcp.types as types
import pytest

from steward.cellar.app import build as build_cellar
from steward.core.errors import StewardError
from tests.support.assistant import in_process

pytestmark = pytest.mark.usefixtures("midyear")


def window(name, start, end, quantity=1):
    return {"name": name, "drink_window_start": start, "drink_window_end": end, "quantity": quantity}


def named(wines):
    return [wine["name"] for wine in wines]


async def test_each_dish_finds_its_wine(cellar):
    await cellar.call(
        "add_wines",
        wines=[
            {"name": name}
            for name in (
                "Pauillac",
                "Chablis",
                "Dézaley",
                "Sauternes",
                "Tawny Port",
                "Chianti",
                "Mosel Riesling Kabinett",
                "Volnay",
            )
        ],
    )
    for dish, wine in {
        "grilled lamb chops": "Pauillac",
        "Lammkoteletts": "Pauillac",
        "huîtres": "Chablis",
        "crab cakes": "Chablis",
        "Käsefondue": "Dézaley",
        "foie gras": "Sauternes",
        "chocolate cake": "Tawny Port",
        "spaghetti with tomato sauce": "Chianti",
        "Thai green curry": "Mosel Riesling Kabinett",
        "magret de canard": "Volnay",
    }.items():
        best = (await cellar.call("find_food_pairing", dish=dish))["pairings"][0]
        assert (best["name"], bool(best["reasons"])) == (wine, True), dish


async def test_pairing_favours_a_closing_window_and_says_when_nothing_fits(cellar):
    await cellar.call(
        "add_wines",
        wines=[
            window("Pauillac A", 2025, 2050),
            window("Pauillac B", 2020, 2030),
            window("Pauillac C", 2035, 2060),
            window("Pauillac D", 2020, 2030),
        ],
    )
    await cellar.call("add_stock_movement", id="Pauillac D", movement_type="out")
    await cellar.call("update_wine_location", id="Pauillac B", bin="Top left")
    pairings = (await cellar.call("find_food_pairing", dish="lamb"))["pairings"]
    assert named(pairings) == ["Pauillac B", "Pauillac A", "Pauillac C"]
    assert (pairings[0]["reasons"][-1], pairings[0]["places"]) == (
        "Drink it soon: its window closes in 2030.",
        ["Top left"],
    )
    oysters = await cellar.call("find_food_pairing", dish="oysters")
    assert (oysters["pairings"], oysters["classics"][0]) == ([], "Chablis")
    assert "Nothing in stock fits" in oysters["note"]
    assert "not known" in (await cellar.call("find_food_pairing", dish="zzz"))["note"]


@pytest.mark.both_databases
async def test_recommendations_follow_the_users_ratings(cellar):
    await cellar.call(
        "add_wines",
        wines=[
            {"name": name, "quantity": 1 if name == "Barolo" else 3}
            for name in ("Barolo", "Barbaresco", "Sancerre", "Pouilly-Fumé")
        ],
    )
    assert "No wine is rated" in (await cellar.call("recommend_wines"))["note"]
    await cellar.call("add_tasting_note", id="Barolo", rating=5)
    await cellar.call("add_tasting_note", id="Sancerre", rating=2)
    await cellar.call("add_stock_movement", id="Barolo", movement_type="out")
    advice = await cellar.call("recommend_wines")
    assert (named(advice["recommendations"]), named(advice["buy_again"])) == (["Barbaresco"], ["Barolo"])
    assert advice["recommendations"][0]["reasons"][0] == "You gave Nebbiolo 5.0 over 1 wine."


@pytest.mark.both_databases
async def test_the_plan_goes_by_the_real_pace(cellar):
    wines = [
        window("Soon", 2020, 2031, 20),
        window("Opens", 2031, 2040, 6),
        window("Over", 2010, 2029),
        window("Drunk", 2020, 2060, 30),
    ]
    await cellar.call("add_wines", wines=wines)
    assert "no pace" in (await cellar.call("drink_plan"))["note"]
    await cellar.call(
        "add_stock_movement", id="Drunk", movement_type="out", quantity=10, movement_date="2029-07-01"
    )
    await cellar.call("add_stock_movement", id="Drunk", movement_type="out", quantity=20, reason="sold")
    plan = await cellar.call("drink_plan")
    assert [named(plan[part]) for part in ("entering", "leaving", "past", "at_risk")] == [
        ["Opens"],
        ["Soon"],
        ["Over"],
        ["Soon"],
    ]
    assert (plan["bottles_per_year"], plan["bottles_at_risk"]) == (10, 5)
    assert (await cellar.call("drink_plan", bottles_per_year=14))["at_risk"] == []


@pytest.mark.both_databases
async def test_each_alert_is_sent_once_and_kept_if_sending_fails(settings):
    sent, outages = [], [StewardError("SERVICE_UNAVAILABLE", "Down.")]

    async def notify(call, title, message, request_id):
        if outages:
            raise outages.pop()
        sent.append((title, message))

    async with in_process(build_cellar(notify), settings) as cellar:
        await cellar.call(
            "add_wines",
            wines=[window("Opens", 2030, 2050), window("Closes", 2020, 2031), window("Later", 2031, 2050)],
        )
        with pytest.raises(StewardError, match="Down"):
            await cellar.invoke("send_alerts")
        await cellar.invoke("send_alerts")
        await cellar.call("add_wine", **window("New", 2020, 2030))
        await cellar.invoke("send_alerts")
        assert (await cellar.invoke("send_alerts"))["alerts"] == []
    assert sent == [
        ("Ready to drink: 1 wine", "Opens"),
        ("Drink soon: 1 wine", "Closes: by 2031"),
        ("Drink soon: 1 wine", "New: by 2030"),
    ]


async def test_daily_alerts_go_out_once_switched_on(settings):
    arrived = anyio.Event()

    async def notify(call, title, message, request_id):
        arrived.set()

    async with in_process(build_cellar(notify), settings) as cellar:
        await cellar.call("add_wine", **window("Opens", 2030, 2050))
        assert not (await cellar.invoke("preview_alerts"))["daily"]
        await cellar.invoke("set_daily_alerts", on=True)
        with anyio.fail_after(60):
            await arrived.wait()
        assert (await cellar.invoke("preview_alerts"))["daily"]
        await cellar.invoke("set_daily_alerts", on=False)
        assert not (await cellar.invoke("preview_alerts"))["daily"]


@pytest.mark.both_databases
async def test_resources_prompts_and_completions(cellar):
    wine = await cellar.call("add_wine", **window("Pauillac", 2020, 2035), winery="Lynch")
    await cellar.call("add_wine", name="Young", drink_window_start=2040)
    home = await cellar.call("add_cellar", name="Home")
    assert named((await cellar.read("wines://ready"))["wines"]) == ["Pauillac"]
    assert named((await cellar.read("wines://wineries"))["wineries"]) == ["Lynch"]
    assert named((await cellar.read(f"wines://winery/{wine['winery_id']}"))["wines"]) == ["Pauillac"]
    for uri, prefix, value in [
        ("wines://wine/{id}", "pau", wine["id"]),
        ("wines://winery/{id}{?cursor}", "lyn", wine["winery_id"]),
        ("wines://cellar/{id}{?cursor}", "", home["id"]),
    ]:
        offered = await cellar.client.complete(
            types.ResourceTemplateReference(uri=uri), {"name": "id", "value": prefix}
        )
        assert value in offered.completion.values
    offered = await cellar.client.complete(
        types.PromptReference(name="tasting"), {"name": "wine", "value": "lynch pau"}
    )
    assert offered.completion.values == ["Lynch Pauillac"]
    for prompt, arguments in [
        ("tasting", {"wine": "Lynch Pauillac"}),
        ("tonight", {"dish": "lamb"}),
        ("tonight", {}),
    ]:
        assert wine["id"] in (await cellar.client.get_prompt(prompt, arguments)).messages[0].content.text


@pytest.mark.parametrize("dish", ["lamb, no fish", "Lamm ohne Pilze", "agneau sans curry"])
async def test_what_a_dish_is_without_does_not_count(cellar, dish):
    assert (await cellar.call("find_food_pairing", dish=dish))["understood_as"] == "lamb"
