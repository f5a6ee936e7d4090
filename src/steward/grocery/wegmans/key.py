"""The public, search-only key that the site sends to every visitor."""

import html
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import anyio

from steward.core.disk import write_text
from steward.core.errors import StewardError
from steward.grocery.settings import GrocerySettings
from steward.grocery.wegmans.browser import watch_for_key
from steward.grocery.wegmans.credentials import APP_ID, KEY, Credentials
from steward.grocery.wegmans.web import Web

KNOWN_APP_ID = "QGPPR19V8V"
MAX_SCRIPTS = 100
PATIENCE_SECONDS = 90
IN_SCRIPTS = "the site's scripts"

_SCRIPT = re.compile(r"""\b(?:src|href)=["']?([^"'\s<>]{1,500})""")
_SEARCH_HOST = re.compile(rf"//({APP_ID})-dsn\.algolia\.net", re.IGNORECASE)


def key_file(settings: GrocerySettings) -> Path:
    return settings.cache_folder / "grocery" / "search-key"


def cached_key(settings: GrocerySettings) -> Credentials | None:
    try:
        app_id, _, key = key_file(settings).read_text(encoding="ascii").strip().partition(" ")
    except (OSError, ValueError):
        return None
    return Credentials.checked(app_id, key)


async def find_key(web: Web) -> tuple[Credentials, str]:
    """The key, which is also cached, and where it was found."""
    found, place = await key_in_scripts(web), IN_SCRIPTS
    if found is None:
        found, place = await watch_for_key(web.settings.wegmans_url), "a browser's requests"
    _remember(web.settings, found)
    return found, place


async def key_in_scripts(web: Web) -> Credentials | None:
    home = f"{web.settings.wegmans_url}/"
    page = (await web.get(home)).text
    named = _SEARCH_HOST.search(page)
    app_id = named[1].upper() if named else KNOWN_APP_ID
    # Minified code assigns the two side by side: x="<app id>",y="<key>".
    beside_app_id = re.compile(rf"""["'`]{app_id}["'`]\s*[,;][\w\s$]{{1,40}}[=:]\s*["'`]({KEY})["'`]""")
    with anyio.move_on_after(PATIENCE_SECONDS):
        for script in _scripts(home, page):
            try:
                if found := beside_app_id.search((await web.get(script)).text):
                    return Credentials(app_id, found[1])
            except StewardError as error:
                # One script that fails or is huge does not end the search.
                if error.code == "RATE_LIMIT_EXCEEDED":
                    raise
    return None


def _scripts(home: str, page: str) -> list[str]:
    """Only the site's own."""
    scripts: dict[str, None] = {}
    for address in _SCRIPT.findall(page):
        with suppress(ValueError):
            parts = urlsplit(urljoin(home, html.unescape(address)))
            if parts[:2] == urlsplit(home)[:2] and parts.path.endswith(".js"):
                scripts[parts.geturl()] = None
    return list(scripts)[:MAX_SCRIPTS]


def _remember(settings: GrocerySettings, credentials: Credentials) -> None:
    # A key that cannot be kept is found again next time.
    with suppress(OSError):
        write_text(key_file(settings), " ".join(credentials))
