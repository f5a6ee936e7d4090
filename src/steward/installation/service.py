"""The service that runs `steward serve`: where it listens, and whether it answers."""

import json
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from steward.core.disk import read_bytes, write_text
from steward.core.settings import Settings

SECONDS_TO_START = 60


def address_of(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def remember(settings: Settings, address: str | None) -> None:
    if address:
        write_text(_note(settings), address)
    else:
        _note(settings).unlink(missing_ok=True)


def remembered(settings: Settings) -> str:
    return read_bytes(_note(settings)).decode()


def running_version(address: str) -> str | None:
    """The version of the Steward that answers there, if one does."""
    with (
        suppress(OSError, ValueError, LookupError, TypeError),
        build_opener(ProxyHandler({})).open(f"{address}/healthz", timeout=10) as reply,
    ):
        return str(json.load(reply)["version"])
    return None


def comes_up(address: str) -> bool:
    deadline = time.monotonic() + SECONDS_TO_START
    while not running_version(address):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True


def _note(settings: Settings) -> Path:
    return settings.data_folder / "service-address"
