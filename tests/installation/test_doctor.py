import gc
import json
import os
import sqlite3
from contextlib import closing

import keyring
import pytest

from steward.core.extras import Extra
from steward.installation.clients.known import CLIENTS
from steward.installation.doctor import checks
from steward.ping.channels.ntfy import new_topics
from steward.ping.storage import devices
from steward.serving.remote import keychain
from tests.support.keychain import running_keyring
from tests.support.loopback import Reply, serving
from tests.support.model import scripted_model
from tests.support.web import token_for


@pytest.fixture(autouse=True)
def _only_light_extras(home, monkeypatch):
    monkeypatch.setattr(checks, "EXTRAS", {"llm": Extra(("json",), ""), "ocr": Extra(("absent",), "")})


def examine(steward, *flags):
    """By subject: the status, and the detail with its fix."""
    done = steward.quickly("doctor", "--json", *flags)
    findings = json.loads(done.stdout)["findings"]
    assert done.exit_code == any(each["status"] == "failed" for each in findings)
    assert all(each["fix"] for each in findings if each["status"] != "ok")
    return {each["subject"]: (each["status"], f"{each['detail']} {each['fix']}") for each in findings}


def sign_in(laptop, site, token):
    assert laptop.quickly("auth", "login", site.url, "--paste", input=token).exit_code == 0


def rewrite(client, app, **changes):
    config = json.loads((path := CLIENTS[client].file()).read_bytes())
    config["mcpServers"][f"steward-{app}"] |= changes
    path.write_text(json.dumps(config))


@pytest.mark.both_databases
def test_a_fresh_installation_has_notes_but_no_failure(steward):
    found = examine(steward)
    assert [found[name][0] for name in ("Database", "Keychain", "Model", "Devices", "Assistants")] == [
        *("ok", "ok", "ok", "note", "note")
    ]
    assert "extras add" in found["Extras"][1]
    assert "All is well" in steward.quickly("doctor").stdout


@pytest.mark.slow
def test_each_server_is_launched_as_its_client_would(steward, tmp_path):
    for client in ("cursor", "codex", "claude-desktop", "claude-code"):
        steward.quickly("install", client, "cellar")
    steward.quickly("install", "gemini", "cellar", "ping")
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / "config.toml").write_text("curency = 'EUR'")
    rewrite("claude-desktop", "cellar", command="steward")
    rewrite("claude-code", "cellar", env={"STEWARD_HOME": str(tmp_path / "elsewhere")})
    rewrite("gemini", "ping", env={"STEWARD_HOME": str(tmp_path / "theirs")})
    rewrite("gemini", "cellar", disabled=True)
    found = examine(steward, "--offline")
    assert [found[f"{title}: cellar"][0] for title in ("Cursor", "Codex", "Gemini CLI")] == [
        "ok",
        "ok",
        "note",
    ]
    assert found["Claude Desktop: cellar"][0] == found["Gemini CLI: ping"][0] == "failed"
    assert "install claude-desktop cellar" in found["Claude Desktop: cellar"][1]
    assert "Did you mean currency?" in found["Gemini CLI: ping"][1]
    assert "not on this terminal's data" in found["Claude Code: cellar"][1]


def test_a_config_that_its_client_cannot_read_is_a_failure(steward):
    for client, text in {"cursor": "{", "claude-code": '{"mcpServers": {"steward-ping": {},}}'}.items():
        CLIENTS[client].file().parent.mkdir(exist_ok=True)
        CLIENTS[client].file().write_text(text)
    found = examine(steward)
    assert (found["Cursor"][0], "plain JSON" in found["Claude Code"][1]) == ("failed", True)


def test_wrong_settings_and_a_damaged_database_are_failures(steward):
    with closing(sqlite3.connect(file := steward.settings.home / "steward.db")) as raw:
        (page,) = raw.execute("SELECT rootpage FROM sqlite_master WHERE name = 'wines'").fetchone()
    with file.open("r+b") as damaged:
        damaged.seek(4096 * (page - 1))
        damaged.write(b"\xff" * 100)
    assert examine(steward)["Database"][0] == "failed"
    (steward.settings.home / "config.toml").write_text("currency = 3")
    assert examine(steward)["Settings"][0] == "failed"


@pytest.mark.parametrize(("reply", "status"), [("ready", "ok"), (401, "failed")])
def test_the_model_is_asked(steward, reply, status):
    with scripted_model(steward.settings, reply) as model:
        steward.settings = model.settings
        assert "not asked" in examine(steward, "--offline")["Model"][1]
        assert examine(steward.but(model="gpt"), "--offline")["Model"][0] == "failed"
        assert (examine(steward)["Model"][0], len(model.requests)) == (status, 1)


def test_a_phone_is_checked_without_a_buzz(steward, database):
    methods = []
    with serving(lambda request: methods.append(request.method) or Reply("")) as ntfy:
        with database.as_user("owner", write=True) as tx:
            devices.add(tx, "ntfy", "phone", ntfy, new_topics())
        assert (examine(steward)["Devices"][0], methods) == ("ok", ["GET"])
    with database.as_user("owner", write=True) as tx:
        tx.execute(devices.devices.update().values(address=steward.settings.ntfy_url))
    assert "cannot be reached" in examine(steward)["Devices"][1]


@pytest.mark.slow
def test_each_server_needs_a_sign_in_that_covers_it(steward, site, tmp_path):
    laptop = steward.but(home=tmp_path / "laptop")
    laptop.quickly("install", "cursor", "cellar", "grocery", "ping")
    sign_in(laptop, site, token_for(steward.settings, apps=["cellar", "grocery"]))
    found = examine(laptop)
    assert [name for name, (status, _) in found.items() if status == "failed"] == ["Cursor: ping"]
    assert [found[name][0] for name in ("Database", "Keychain", "Devices")] == ["ok", "note", "note"]

    laptop.quickly("uninstall", "cursor", "cellar", "ping")
    laptop.quickly("auth", "logout")
    failures = {name: said for name, (status, said) in examine(laptop).items() if status == "failed"}
    assert list(failures) == ["Database", "Cursor: grocery"]
    assert all(said.startswith("Not signed in") for said in failures.values())


# The keyring library leaves its connection open when it finds the keychain locked.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_locked_keychain_fails_only_if_it_holds_the_sign_in(steward, site, tmp_path, monkeypatch, request):
    laptop, before = steward.but(home=tmp_path / "laptop"), keyring.get_keyring()
    request.addfinalizer(lambda: keyring.set_keyring(before))
    monkeypatch.setenv("PATH", os.defpath)
    with running_keyring() as gnome:
        from keyring.backends import SecretService

        monkeypatch.setenv(keychain.BUS, gnome.address)
        keyring.set_keyring(SecretService.Keyring())
        assert ("keeps a secret" in examine(laptop)["Keychain"][1], gnome.secrets()) == (True, "")
        sign_in(laptop, site, token_for(steward.settings))
        gnome.lock()
        assert (examine(laptop)["Keychain"][0], examine(steward)["Keychain"][0]) == ("failed", "ok")
    gc.collect()
