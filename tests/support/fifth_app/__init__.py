"""Tally, a fifth app: the least that `docs/architecture.md` says an app needs."""

from steward.core.manifest import Manifest

MANIFEST = Manifest(
    package=__name__,
    name="tally",
    title="Tally",
    summary="Count things.",
    colours=("#5b3a8c", "#c9b0f0"),
    icon="M6 5v14M12 5v14M18 5v14M3 16L21 8",
    settings="settings:TallySettings",
    doctor_tool="total",
)
