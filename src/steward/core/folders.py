"""Where data, config and cache are. This imports nothing slow, since a server looks before it loads."""

import sys
from pathlib import Path

import platformdirs

Home = Path | str | None

DATABASE_FILE = "steward.db"


def data_folder(home: Home) -> Path:
    return _one_folder(home) or platformdirs.user_data_path("steward", appauthor=False)


def cache_folder(home: Home) -> Path:
    folder = _one_folder(home)
    return folder / "cache" if folder else platformdirs.user_cache_path("steward", appauthor=False)


def config_file(home: Home) -> Path:
    return (_one_folder(home) or platformdirs.user_config_path("steward", appauthor=False)) / "config.toml"


def _one_folder(home: Home) -> Path | None:
    """The folder for all three together. None where the platform has one for each."""
    if home:
        return Path(home).expanduser()
    if sys.platform != "win32":
        return None
    # Under the Store's Claude Desktop a new folder in AppData is redirected, and a terminal cannot see it.
    appdata = platformdirs.user_data_path("steward", appauthor=False)
    in_use = any((appdata / name).exists() for name in (DATABASE_FILE, "config.toml", "logins"))
    return None if in_use else Path.home() / ".steward"
