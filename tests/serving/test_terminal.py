"""What a person at a terminal expects of any command."""

import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

from steward import __version__
from steward.core import launching
from tests.docs.references import contexts
from tests.support.installation import COMMAND

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX pipes, signals and terminals")

# Each prints no result: it serves, speaks a protocol, or prints a script.
WITHOUT_JSON = {"mcp", "serve", "demo", "completion", "ping hook"}


def on_a_terminal(steward, *arguments, **variables):
    """All that the command shows."""
    ours, theirs = os.openpty()
    environment = steward.environment | {"TERM": "xterm", "NO_COLOR": ""} | variables
    with subprocess.Popen(
        [steward.command, *arguments], env=environment, stdout=theirs, stderr=theirs
    ) as process:
        shown = b""
        while (running := process.poll() is None) or select.select([ours], [], [], 0)[0]:
            if select.select([ours], [], [], 0.1 * running)[0]:
                shown += os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    return shown.decode()


def test_every_command_with_a_result_takes_json():
    lacking = {
        context.command_path.removeprefix("steward ")
        for context in contexts()
        if not isinstance(context.command, click.Group)
        and not any("--json" in option.opts for option in context.command.params)
    }
    assert lacking == WITHOUT_JSON


def test_the_version(steward):
    assert steward.quickly("--version").stdout == f"steward, version {__version__}\n"


def test_a_mistyped_command_gets_the_nearest(steward):
    assert "Did you mean 'doctor'?" in steward.quickly("doctr").stderr


@pytest.mark.parametrize(
    ("arguments", "variables"),
    [
        (["--help"], {}),
        (["ping", "hook"], {}),
        ([], {"_STEWARD_COMPLETE": "bash_complete", "COMP_WORDS": "steward ", "COMP_CWORD": "1"}),
    ],
    ids=["help", "hook", "tab"],
)
def test_what_must_be_quick_imports_nothing_heavy(steward, arguments, variables):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "steward", *arguments],
        input='{"hook_event_name": "PostToolUse", "session_id": "s"}',
        env=steward.environment | variables,
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert loaded & {"click", "anyio", "pydantic", "rich", "sqlalchemy"} == {"click"}


def test_tab_completes_in_bash(steward):
    script = steward.quickly("completion", "bash").stdout
    tab = f'COMP_WORDS=(steward install claude-); COMP_CWORD=2; _steward_completion "{steward.command}"'
    bash = [shutil.which("bash"), "-c", f'{script}\n{tab}; echo "${{COMPREPLY[*]}}"']
    assert subprocess.check_output(bash, text=True) == "claude-desktop claude-code\n"


@pytest.mark.slow
def test_long_work_shows_a_bar_and_no_color_takes_its_colour(steward, tmp_path):
    steward.quickly("cellar", "add", "Barolo")
    coloured = on_a_terminal(steward, "backup", tmp_path / "a.zip")
    plain = on_a_terminal(steward, "backup", tmp_path / "b.zip", NO_COLOR="1")
    assert ("Saving" in coloured, "\x1b[35m" in coloured) == (True, True)
    assert ("Saving" in plain, "\x1b[35m" in plain) == (True, False)


@pytest.mark.parametrize("arguments", ["list", "list --json", "export"])
def test_a_closed_pipe_is_quiet(steward, arguments):
    steward.quickly("cellar", "add", "Barolo")
    with steward.start("cellar", *arguments.split()) as process:
        process.stdout.close()
        assert process.stderr.read() == ""


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full")
@pytest.mark.parametrize("command", ["list", "export"])
def test_a_full_disk_is_one_line(steward, command):
    steward.quickly("cellar", "add", "Barolo")
    with Path("/dev/full").open("w") as full:
        streams = {"stdout": full, "stderr": subprocess.PIPE, "text": True}
        done = subprocess.run([steward.command, "cellar", command], env=steward.environment, **streams)
    assert (done.returncode, done.stderr.count("\n"), "disk is full" in done.stderr) == (1, 1, True)


@pytest.mark.parametrize("put_on_path", [os.symlink, shutil.copy])
def test_advice_says_steward_only_if_the_users_own_path_has_it(home, monkeypatch, put_on_path):
    with monkeypatch.context() as under_uv_run:
        under_uv_run.setenv("PATH", str(COMMAND.parent))
        assert launching.as_typed("doctor") == shlex.join([str(COMMAND), "doctor"])
    put_on_path(COMMAND, home / "bin" / "steward")
    assert launching.as_typed("doctor") == "steward doctor"


def test_ctrl_c_says_what_became_of_the_work_and_no_more(steward):
    with steward.start("ping", "watch") as process:
        assert "Watching" in process.stderr.readline()
        # Its answer shows that the keyboard is being read, which must not hold up the end.
        print("abcd", file=process.stdin, flush=True)
        assert "Type the question's ID" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, "Interrupted. Nothing was changed.\n")


def test_a_refused_value_is_traced_to_its_flag(steward):
    assert steward.quickly("cellar", "add", "Barolo", "--to", "3").stderr.endswith(" That is --to.\n")


def test_json_holds_control_characters_only_as_escapes(steward):
    notes = "\x9b31m \u202e \x1b]0;title\x07"
    printed = steward.quickly("cellar", "add", "Barolo", "--notes", notes, "--json").stdout
    printed += steward.quickly("cellar", "show", "Barolo", "--json").stdout
    assert printed.replace("\n", "").isprintable()
    assert json.loads(printed.splitlines()[-1])["notes"] == notes
