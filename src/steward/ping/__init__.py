"""Ping: an agent's questions, answered from a phone."""

from steward.core.i18n.messages import _
from steward.core.manifest import Manifest

SPOOL_FOLDER = "kept-pings"

MANIFEST = Manifest(
    package=__name__,
    name="ping",
    title=_("Ping"),
    summary="Let an agent ask you a question, and answer it from your phone.",
    colours=("#8f4a08", "#f0b872"),
    icon="M4.5 17c1.5-1.5 2-3 2-7a5.5 5.5 0 0 1 11 0c0 4 .5 5.5 2 7zM10 20.5h4",
    settings="settings:PingSettings",
    samples="samples:fill",
    tables="storage.tables",
    reindexer="storage.sealing:seal_all",
    for_backup="storage.sealing:for_backup",
    offline_service="offline.service:OfflineService",
    offline_files=f"{SPOOL_FOLDER}/*/*.json",
    demo_settings=lambda nowhere: {"ntfy_url": nowhere},
    hourly_limits=["ping.automatic"],
    backup_nouns={"pings": "ping", "ping_devices": "device"},
    waits_for_people=True,
    home_position=1,
)
