"""A coding agent's side of a hook."""

import json
from contextlib import contextmanager

BASH = {"tool_name": "Bash", "tool_input": {"description": "Tidy up", "command": "rm -r build"}}


def event(name, **more):
    common = {"session_id": "7f2k-1", "transcript_path": "t.jsonl", "cwd": "/nowhere/shop", "new_field": 1}
    return json.dumps({"hook_event_name": name, **common, **more})


def fired(steward, name, *flags, **more):
    done = steward.run("ping", "hook", *flags, input=event(name, **more))
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def quickly_fired(steward, name, **more):
    """In this process, with no wait. Returns what it printed."""
    done = steward.quickly("ping", "hook", "--wait", "0", input=event(name, **more))
    assert (done.exit_code, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


@contextmanager
def waiting_hook(steward, name, *flags, **more):
    with steward.start("ping", "hook", *flags) as hook:
        hook.stdin.write(event(name, **more))
        hook.stdin.close()
        yield hook


def verdict(hook):
    printed = hook.stdout.read()
    assert (hook.wait(), hook.stderr.read()) == (0, "")
    return json.loads(printed) if printed else None


def history(steward):
    return json.loads(steward.quickly("ping", "history", "--json").stdout)["pings"]
