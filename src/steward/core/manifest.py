"""How an app declares itself. Every command reads each app's manifest, so a manifest imports nothing slow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from steward import APP_PACKAGES


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """The `MANIFEST` of an app's package. Its parts are named as `module:name`, and imported on use."""

    package: str
    name: str
    title: str
    summary: str
    """For `steward --help`, and for its bundle."""
    colours: tuple[str, str]
    """Its accent in the light theme, and in the dark."""
    icon: str
    """An SVG path, stroked in a square of 24."""

    builder: str = "app:build"
    commands: str = "cli:commands"
    pages: str = "pages:SECTION"
    views: str | None = None
    """Its `Views`: the pages that a chat may show."""
    settings: str | None = None
    """A subclass of `Settings`."""
    tables: str | None = None
    """A module, which a backup imports to learn of its tables."""
    reindexer: str | None = None
    """`(tx, settings)`, which works out again what the app derives from a user's rows."""
    for_backup: str | None = None
    """`(table, record, settings)`, which gives a row as it is to travel: with its secrets decrypted."""
    samples: str | None = None
    """`async (call)`, which adds the demo's data."""
    offline_service: str | None = None
    """`(service, settings, tasks)`, which stands before the remote service while its server is away."""
    offline_files: str | None = None
    """Where in the data folder that service keeps work for later, as a pattern."""

    demo_settings: Callable[[str], Mapping[str, Any]] = lambda nowhere: {}
    """What keeps the demo off the network, given an address that refuses connections."""
    hourly_limits: Sequence[str] = ()
    doctor_tool: str | None = None
    """One that takes no arguments, changes nothing and stays on this computer."""
    backup_nouns: Mapping[str, str] = field(default_factory=dict)
    """By table, what a row is called in a backup's summary."""
    gateway_aliases: Sequence[str] = ()
    waits_for_people: bool = False
    """Its calls can be long, so `install` raises the assistant's time limit."""
    home_position: int = 100
    """The home page's cards are in this order."""

    def load(self, part: str) -> Any:
        return resolve_name(f"{self.package}.{part}")


@cache
def manifests() -> Mapping[str, Manifest]:
    """By name, in the order of `APP_PACKAGES`."""
    found: list[Manifest] = [import_module(package).MANIFEST for package in APP_PACKAGES]
    return {manifest.name: manifest for manifest in found}


def app_names() -> list[str]:
    return list(manifests())
