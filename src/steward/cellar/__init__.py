"""Cellar: a wine collection."""

from steward.core.i18n.messages import _
from steward.core.manifest import Manifest

MANIFEST = Manifest(
    package=__name__,
    name="cellar",
    title=_("Cellar"),
    summary="Keep a wine collection: what you have, where, and when to drink it.",
    colours=("#8a2440", "#f0a0b4"),
    icon="M7.5 3h9c1.5 6 .5 11-4.5 11S6 9 7.5 3zM12 14v7M8 21h8M7 8h10",
    views="pages.chat:VIEWS",
    settings="settings:CellarSettings",
    samples="samples:fill",
    tables="tables",
    reindexer="collection.derived:refresh_all",
    doctor_tool="list_cellars",
    backup_nouns={"wines": "wine", "wine_photos": "photo"},
    gateway_aliases=["/functions/v1/mcp-server-proxy"],
    home_position=2,
)
