"""Keeping `steward serve` running from login, with each system's own service manager."""

import sys

from steward.installation.autostart import launchd, systemd, task_scheduler
from steward.installation.autostart.plan import Manager


def this_systems() -> Manager:
    managers = {"darwin": launchd.manager, "win32": task_scheduler.manager}
    return managers.get(sys.platform, systemd.manager)()
