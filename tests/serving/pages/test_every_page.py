"""Each page that links lead to, with the demo's data and with none."""

import re

import anyio
import httpx2
import pytest

from steward import demo
from steward.core.manifest import app_names
from tests.support.browser import WIDTHS, browsing, check, chromium, every_page
from tests.support.web import web_server


@pytest.fixture(scope="module")
def demo_site():
    with demo.demo_settings() as settings:
        anyio.run(demo.fill, settings)
        with web_server(None, settings) as server:
            yield server


async def check_each(server, app):
    pages = every_page(server).values()
    addresses = [
        each
        for each in pages
        if (each.split("/")[1].partition("?")[0] in app_names()) == bool(app) and each.startswith(f"/{app}")
    ]
    assert addresses
    async with browsing(server) as tab:
        for address in addresses:
            await tab.goto(address)
            for width, theme in (("phone", "light"), ("desktop", "dark")):
                await tab.set_viewport_size(WIDTHS[width])
                await tab.emulate_media(color_scheme=theme)
                await check(tab)


@pytest.mark.slow
@pytest.mark.parametrize("app", ["", *app_names()])
async def test_every_page_of_the_demo(demo_site, app):
    await check_each(demo_site, app)


@pytest.mark.both_databases
def test_every_page_opens_on_an_empty_installation(site):
    assert every_page(site).keys() >= {"/", "/connect", "/settings", "/ping"}


def test_no_page_loads_anything_from_another_host(demo_site):
    for address in every_page(demo_site).values():
        page = httpx2.get(demo_site.url + address, headers=demo_site.headers, verify=False)
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
        assert not re.search(r'<(script|link|img)[^>]* (src|href)="(?!/\w|data:)', page.text), address


@pytest.mark.slow
async def test_the_demo_command_prints_a_link_that_signs_in_and_leaves_nothing_behind(
    steward, tmp_path, monkeypatch
):
    (scratch := tmp_path / "scratch").mkdir()
    async with chromium() as browser:
        monkeypatch.setenv("TMPDIR", str(scratch))
        with steward.but(home=tmp_path / "real").start("demo", "--no-browser") as process:
            link = next(line for line in process.stderr if line.startswith("Open: ")).split()[1]
            tab = await browser.new_page()
            await tab.goto(link)
            await tab.get_by_role("button", name="Sign in here").click()
            await tab.get_by_text("2 questions waiting").wait_for()
            process.terminate()
            process.wait(60)
    assert not list(scratch.glob("steward-demo-*"))
    assert not (tmp_path / "real").exists()
