"""The service managers are played by a script that notes what it is told. What they would start is run."""

import json
import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest

from steward.installation import autostart, service
from steward.installation.autostart import launchd, systemd, task_scheduler
from steward.installation.service import comes_up
from tests.support.loopback import Reply, serving

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stand-ins are shell scripts.")

ANALYZE = shutil.which("systemd-analyze")
MANAGERS = {"systemctl": systemd, "launchctl": launchd, "schtasks": task_scheduler}


@pytest.fixture(params=MANAGERS)
def program(request, home, monkeypatch):
    monkeypatch.setattr(autostart, "this_systems", MANAGERS[request.param].manager)
    script = home / "bin" / request.param
    script.write_text('#!/bin/sh\necho "$@" >>"$HOME/told"\n')
    script.chmod(0o755)
    return script


def launch_in(files):
    """The command and the variables, as the manager would read them."""
    path, text = list(files.items())[-1]
    if path.endswith(".plist"):
        agent = plistlib.loads(text.encode())
        return agent["ProgramArguments"], agent["EnvironmentVariables"]
    if path.endswith(".pyw"):
        task = ElementTree.fromstring(Path(next(iter(files))).read_bytes())
        return [sys.executable, *shlex.split(task.findtext(".//{*}Arguments"))], {}
    command, *variables = (
        shlex.split(value.replace("%%", "%")) for value in re.findall(r"(?:ExecStart|Environment)=(.*)", text)
    )
    return command, dict(pair.split("=", 1) for (pair,) in variables)


@contextmanager
def started(files):
    command, variables = launch_in(files)
    # The port that was free a moment ago may be taken by now, so the server picks its own.
    if command[-1].endswith(".pyw"):
        Path(command[-1]).write_text(Path(command[-1]).read_text("utf-8").replace("'8642'", "'0'"), "utf-8")
    command = ["0" if word == "8642" else word for word in command]
    with subprocess.Popen(command, env=variables, cwd="/", stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def installed(steward, program, monkeypatch):
    """With nothing listening or asked on the default port, which may be the real service's."""
    monkeypatch.setattr("steward.installation.cli._check_free", lambda host, port: None)
    monkeypatch.setattr(service, "comes_up", lambda address: True)
    odd = steward.but(home=steward.settings.home.parent / '100% "mine" $HOME & <more>')
    odd.result = json.loads(odd.quickly("service", "install", "--json").stdout)
    return odd


@pytest.mark.slow
def test_what_the_manager_is_given_serves_the_same_data(installed):
    with started(installed.result["files"]) as process:
        log = Path(installed.result["log"])
        if log.name == "serve.log":
            while process.poll() is None and not (log.exists() and "Sign in" in log.read_text("utf-8")):
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(0.1)
            said = log.read_text("utf-8")
        else:
            said = next(line for line in process.stderr if "serving at" in line)
        assert comes_up(re.search(r"serving at (\S+)", said)[1])
    assert (installed.settings.home / "steward.db").exists()


def test_uninstalling_stops_it_and_leaves_no_file(installed, home):
    told = (home / "told").read_text("utf-8")
    assert re.search("enable --now|load -w|/Run", told)
    assert "Removed" in installed.quickly("service", "uninstall").stdout
    assert re.search("disable --now|unload|/Delete", (home / "told").read_text("utf-8").removeprefix(told))
    assert not any(map(os.path.exists, installed.result["files"]))
    assert "No service" in installed.quickly("service", "uninstall").stdout


def test_a_manager_that_refuses_leaves_nothing_behind(installed, program):
    program.write_text("#!/bin/sh\necho No session bus >&2; exit 1\n")
    assert "No session bus. No service is installed" in installed.quickly("service", "install").stderr
    assert not any(map(os.path.exists, installed.result["files"]))


def test_a_port_that_is_taken_is_refused(steward, program, home):
    with serving(lambda request: Reply({})) as url:
        assert "--port" in steward.quickly("service", "install", "--port", url.rpartition(":")[2]).stderr
    assert not (home / "told").exists()


@pytest.mark.skipif(not ANALYZE, reason="systemd is not installed.")
@pytest.mark.parametrize("program", ["systemctl"], indirect=True)
def test_systemd_accepts_the_unit(installed):
    checked = subprocess.run([ANALYZE, "verify", *installed.result["files"]], capture_output=True, text=True)
    assert "steward" not in checked.stdout + checked.stderr
