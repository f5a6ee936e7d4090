"""The settings of a process, which has those of every app."""

from steward.core.settings import all_settings

Settings = all_settings()
