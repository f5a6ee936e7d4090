"""`scripts/screenshots [FOLDER [PATH PREFIX]]`."""

import io
import re
import sys
from pathlib import Path

import anyio
from PIL import Image

from steward import demo
from tests.serving.views.hosts import inspector
from tests.support.browser import WIDTHS, browsing, every_page
from tests.support.installation import Installation
from tests.support.needs import ROOT
from tests.support.web import web_server

FOR_THE_README = {
    "home": ("/", "desktop", "light"),
    "ping": ("/ping", "phone", "dark"),
    "cellar": ("/cellar", "phone", "light"),
}
PICTURES = ROOT / "docs" / "pictures"
TALLEST = 1700


async def for_the_readme(server):
    for name, (address, width, theme) in FOR_THE_README.items():
        async with browsing(server, width, color_scheme=theme, device_scale_factor=1.5) as tab:
            await tab.goto(address)
            await tab.screenshot(path=(path := PICTURES / f"{name}.png"))
        _shrink(path)


async def of_a_view(settings):
    async with inspector(Installation(settings), "cellar", "modern", settings.home) as host:
        await host.show("rack", id="Under the stairs")
        await host.tab.screenshot(
            path=(path := PICTURES / "view.png"), clip={"x": 384, "y": 88, "width": 562, "height": 620}
        )
    _shrink(path)


def _shrink(path):
    Image.open(path).convert("RGB").quantize(256).save(path, optimize=True)


async def of_every_page(server, folder, prefix):
    """One sheet for each page: phone light and dark, then desktop light and dark."""
    folder.mkdir(parents=True, exist_ok=True)
    async with browsing(server) as tab:
        for route, address in (every_page(server) | {"/sign-in": "/sign-in"}).items():
            if not route.startswith(prefix):
                continue
            await tab.goto(address)
            shots = []
            for size in WIDTHS.values():
                await tab.set_viewport_size(size)
                for theme in ("light", "dark"):
                    await tab.emulate_media(color_scheme=theme)
                    shot = Image.open(io.BytesIO(await tab.screenshot(full_page=True)))
                    shots.append(shot.crop((0, 0, shot.width, min(shot.height, TALLEST))))
            path = folder / f"{re.sub(r'[^a-z]+', '-', route).strip('-') or 'home'}.png"
            _sheet(*shots).save(path)
            print(path)


def _sheet(phone_light, phone_dark, desktop_light, desktop_dark):
    light, dark = (
        shot.reduce(2) if shot.height > 1100 else shot.resize((shot.width * 3 // 4, shot.height * 3 // 4))
        for shot in (desktop_light, desktop_dark)
    )
    left = 2 * (phone_light.width + 10)
    sheet = Image.new("RGB", (left + light.width, max(phone_light.height, 2 * light.height + 10)), "grey")
    for shot, corner in (
        (phone_light, (0, 0)),
        (phone_dark, (left // 2, 0)),
        (light, (left, 0)),
        (dark, (left, light.height + 10)),
    ):
        sheet.paste(shot, corner)
    return sheet


if __name__ == "__main__":
    with demo.demo_settings() as settings:
        anyio.run(demo.fill, settings)
        with web_server(None, settings) as server:
            if sys.argv[1:]:
                anyio.run(of_every_page, server, Path(sys.argv[1]), "".join(sys.argv[2:]))
            else:
                anyio.run(for_the_readme, server)
                anyio.run(of_a_view, settings)
