"""The timeline, pairing and statistics."""

from starlette.responses import Response

from steward.cellar.pages import charts
from steward.cellar.pages.history import done
from steward.core.text import counted
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View


async def timeline(page: Page) -> Response:
    later = page.fields("cursor")
    found = await page.call("list_wines", sort="drink_by", **later)
    plan = None if later else await page.call("drink_plan")
    return page.render("cellar/timeline.html", **found, plan=plan, axis=charts.axis())


async def estimate_windows(page: Page) -> Response:
    result = await page.call("enrich_wine", use_model=False)
    said = f"Filled in {counted(result['enriched'], 'wine')} from the wine tables, as guesses."
    left = (await page.call("list_wines", ready="unknown", limit=1))["total"]
    caveats = [f"Still without a window: {counted(left, 'wine')}."] if left else []
    return done(page, result, said, "/cellar/timeline", caveats=caveats)


async def pairing(page: Page) -> Response:
    dishes = [each.strip() for each in page.query.get("dish", "").split(";") if each.strip()]
    meal = page.fields("occasion", "max_price", "guests")
    found = (
        await page.try_call("find_food_pairing", dish=dishes[0], courses=dishes[1:], **meal)
        if dishes
        else None
    )
    return page.render("cellar/pairing.html", courses=[found, *found["courses"]] if found else [])


async def statistics(page: Page) -> Response:
    stats = await page.call("cellar_stats")
    return page.render("cellar/statistics.html", stats=stats, months=charts.recent_months(stats["months"]))


ROUTES: list[View | Form] = [
    View("/cellar/timeline", timeline),
    Form("/cellar/timeline/estimate", estimate_windows, timeline),
    View("/cellar/pairing", pairing),
    View("/cellar/statistics", statistics),
]
