"""Steward: four everyday abilities for an AI assistant, over the Model Context Protocol."""

__version__ = "0.1.0"

APP_PACKAGES = ["steward.cellar", "steward.grocery", "steward.study", "steward.ping"]
"""The one list of the apps. Each package has a `MANIFEST`."""
