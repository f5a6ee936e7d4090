"""The diary, and the insurance report."""

from starlette.responses import Response

from steward.core.calls.service import Json
from steward.serving.pages.page import Page
from steward.serving.pages.section import View

RATE = "rate_"


async def diary(page: Page) -> Response:
    found = await page.try_call("get_diary", **page.fields("search", "kind", "since", "until", "cursor"))
    return page.render("cellar/diary.html", **found or {"entries": [], "next_cursor": None})


async def report(page: Page) -> Response:
    conversion = _conversion(page)
    found = await page.try_call("insurance_report", **conversion)
    codes = [*found["rates"], *found["missing_rates"]] if found else conversion["rates"]
    return page.render("cellar/report.html", report=found, codes=sorted(codes))


async def report_as_csv(page: Page) -> Response:
    return page.download(await page.call("export_insurance_report", **_conversion(page)))


def _conversion(page: Page) -> Json:
    typed = page.fields(*(name for name in page.query if name.startswith(RATE)))
    rates = {name.removeprefix(RATE): rate.replace(",", ".") for name, rate in typed.items()}
    return page.fields("currency") | {"rates": rates}


ROUTES = [
    View("/cellar/diary", diary),
    View("/cellar/statistics/report", report),
    View("/cellar/statistics/report.csv", report_as_csv),
]
