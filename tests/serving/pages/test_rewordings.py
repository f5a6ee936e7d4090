"""The pages reword refusals by their text, so a change to a message must not leave its pattern behind."""

import re

from steward.apps import served
from steward.core.errors import StewardError
from steward.serving.pages.rewording import reworded
from tests.support.filler import operations
from tests.support.loopback import Reply, serving


def sheet(text):
    return {"file": {"name": "wines.csv", "content": text.encode()}}


def calls(ntfy):
    """In order. Those that succeed prepare for a later one."""
    return {
        "cellar": [
            ("get_wine", {"id": "Barolo"}),
            ("get_cellar", {"id": "Attic"}),
            ("get_winery", {"id": "Nobody"}),
            ("undo_change", {}),
            ("add_wine", {"name": "Barolo"}),
            ("add_wine", {"name": "Chablis"}),
            ("update_wine", {"id": "Chablis", "name": "Barolo"}),
            ("update_wine_location", {"id": "Barolo", "shelf": 1}),
            ("update_wine_location", {"id": "Barolo"}),
            *[("update_wine_location", {"id": "Barolo", "bin": "Box"})] * 2,
            ("add_wine", {"name": "Rioja", "drink_window_start": 2030, "drink_window_end": 2020}),
            ("add_wine", {"name": "Rioja", "price": "1,250"}),
            ("import_wines", sheet("Name;Price\nRioja;1,250")),
            ("import_wines", sheet("Name;Purchase date\nRioja;01/02/2020")),
        ],
        "grocery": [
            ("find_products", {"items": ["milk"]}),
            ("find_products", {"items": ["milk"] * 51}),
            ("find_products", {"items": ["milk " * 50]}),
        ],
        "study": [("delete_card", {"id": "none"}), ("get_result", {"id": "none"})],
        "ping": [
            ("answer", {"notification_id": "none", "response": ""}),
            ("dismiss", {"notification_id": "none"}),
            ("remove_device", {"id": "none"}),
            ("set_up_phone", {"server": f"{ntfy}/locked"}),
            *[("set_up_phone", {"server": f"{ntfy}/{number}"}) for number in range(11)],
        ],
        "account": [
            ("set_model", {"model": "gpt"}),
            ("set_model", {"model_base_url": "nowhere"}),
            ("set_model", {"model_api_key": "a key"}),
            ("set_currency", {"currency": "francs"}),
        ],
    }


def phone_server(request):
    return Reply("{}", 403 if "locked" in request.path else 200, {"Content-Type": "application/json"})


async def test_each_pattern_fits_a_real_refusal_and_leaves_no_name_of_a_tool(settings):
    refusals = {}
    with serving(phone_server) as ntfy:
        async with operations(settings) as call:
            summary = await call("study", "podsumuj", context="The heart pumps blood. It has four valves.")
            steps = calls(ntfy)
            steps["study"].append(("take_test", {"id": summary["id"]}))
            for app in steps:
                for name, arguments in steps[app]:
                    try:
                        await call(app, name, **arguments)
                    except StewardError as error:
                        refusals.setdefault(app, []).append(error.message)

    tools = "|".join(each.name for app in served().apps for each in app.operations if "_" in each.name)
    for section in served().sections:
        said = refusals.get(section.app, [])
        assert [each for each in section.rewordings if not any(re.search(each, text) for text in said)] == []
        shown = [reworded(text, section.rewordings) for text in said]
        assert [text for text in shown if re.search(f"{tools}|steward | --|STEWARD_", text)] == []
