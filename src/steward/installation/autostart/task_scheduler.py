"""Windows: a task that starts at the user's logon."""

import getpass
import os
import sys
from pathlib import Path
from xml.sax.saxutils import escape

from steward.core.disk import folder_in
from steward.installation.autostart.plan import Launch, Manager

TASK = "Steward"

# A task can set no variables, and `pythonw`, which opens no window, has no streams.
_LAUNCHER = """\
import os
import sys

os.environ.update({variables!r})
sys.stdout = sys.stderr = open({log!r}, "w", buffering=1, encoding="utf-8")
sys.argv[1:] = {arguments!r}

from steward.cli import main

main()
"""
# By default a task stops on battery power, and after three days. The repetition restarts one that has ended.
_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <LogonTrigger><Repetition><Interval>PT1M</Interval></Repetition><UserId>{user}</UserId></LogonTrigger>
  </Triggers>
  <Principals>
    <Principal id="User"><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="User">
    <Exec><Command>"{python}"</Command><Arguments>-P "{launcher}"</Arguments></Exec>
  </Actions>
</Task>
"""


def manager() -> Manager:
    folder = folder_in("LOCALAPPDATA", "AppData", "Local") / "steward" / "service"
    task, launcher, log = folder / "task.xml", folder / "serve.pyw", str(folder / "serve.log")

    def launcher_for(launch: Launch) -> bytes:
        text = _LAUNCHER.format(variables=dict(launch.variables), arguments=list(launch.arguments), log=log)
        return text.encode()

    def task_for(launch: Launch) -> bytes:
        user = "\\".join(filter(None, (os.environ.get("USERDOMAIN"), getpass.getuser())))
        places = {"user": user, "python": Path(sys.executable).with_name("pythonw.exe"), "launcher": launcher}
        return _TASK.format(**{name: escape(str(value)) for name, value in places.items()}).encode("utf-16")

    return Manager(
        "Task Scheduler",
        {task: task_for, launcher: launcher_for},
        start=[
            ("schtasks", "/Create", "/F", "/TN", TASK, "/XML", str(task)),
            ("schtasks", "/Run", "/TN", TASK),
        ],
        stop=[("schtasks", "/End", "/TN", TASK), ("schtasks", "/Delete", "/F", "/TN", TASK)],
        log=log,
    )
