"""Cellar's settings."""

from pydantic import Field

from steward.core.settings import Settings


class CellarSettings(Settings):
    enrich_pause_seconds: float = Field(
        1, ge=0, description="The pause between model calls in `enrich_wine`."
    )
