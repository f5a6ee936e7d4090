"""The settings of a process, which has those of every app."""

from steward.core.settings import all_settings

Settings = all_settings()
# Tests send settings to other processes, and pickle finds a class by these.
Settings.__module__, Settings.__qualname__ = __name__, "Settings"
