"""A pasted list or recipe, as a basket in walking order."""

from starlette.responses import Response

from steward.core.calls.service import Json
from steward.core.errors import StewardError
from steward.grocery.pages.household import ticked_allergens
from steward.grocery.pages.stores import needing_a_store
from steward.grocery.products.allergen_words import ALLERGENS, resolve_allergens
from steward.serving.pages.page import Page
from steward.serving.pages.section import View

_AS_THEY_ARE = ("cheapest", "rank", "budget", "limit", "storeNumber")


async def plan(page: Page, store: Json) -> Response:
    """All that makes the list is in its address, so that it needs no script and no storage."""
    state = {name: value for name, value in page.query.items() if value.strip() and name != "add"}
    if added := page.query.get("add", "").strip():
        state["items"] = f"{state.get('items', '').rstrip()}\n{added}".lstrip()
    avoid = ticked_allergens(page)
    shop = (
        await page.try_call("find_products", avoid=avoid, **_arguments(state)) if "items" in state else None
    )
    if page.error and (page.error.field or "").startswith("items."):
        page.error = StewardError(
            "VALIDATION_ERROR", "A line is too long.", "Put one item on each line.", field="items"
        )
    if shop:
        taken = (f"{each['item']}: {each['matches'][0]['name']}" for each in shop["items"] if each["matches"])
        page.told.append(f"Their basket comes to ${shop['basket']['total']:.2f}. {'; '.join(taken)}.")
    return page.render(
        "grocery/list.html",
        store=store,
        shop=shop,
        state=state,
        allergens=ALLERGENS,
        avoid=avoid,
        **await page.call("list_filters", **page.fields("storeNumber")),
    )


def query_for(arguments: Json) -> dict[str, str]:
    """The address of the list that `find_products` makes of these. The page compares no stores."""

    def listed(name: str) -> list[str]:
        value = arguments.get(name) or []
        return list(map(str, value if isinstance(value, list | tuple) else str(value).splitlines()))

    query = {"items": "\n".join(listed("items")), "diet": ", ".join(listed("diet"))}
    query |= {name: str(arguments[name]) for name in _AS_THEY_ARE if arguments.get(name) is not None}
    query |= {f"avoid {each}": "true" for each in resolve_allergens(listed("avoid") + listed("alwaysAvoid"))}
    query |= {f"lift {entry}": "true" for entry in listed("lift")}
    query |= {f"pick {name}": str(product) for name, product in (arguments.get("picks") or {}).items()}
    return {name: value for name, value in query.items() if value not in ("", "False")}


def _arguments(state: dict[str, str]) -> Json:
    def named(prefix: str) -> dict[str, str]:
        return {name.removeprefix(prefix): value for name, value in state.items() if name.startswith(prefix)}

    arguments: Json = {name: state[name] for name in ("items", *_AS_THEY_ARE) if name in state}
    if "diet" in state:
        arguments["diet"] = state["diet"].split(",")
    if "budget" in state:
        arguments["budget"] = state["budget"].strip(" $")
    return arguments | {"picks": named("pick "), "lift": list(named("lift "))}


ROUTES = [View("/grocery/list", needing_a_store(plan))]
