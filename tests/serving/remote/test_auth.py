"""`steward auth`, and the token that it leaves for the apps."""

import gc
import json
import subprocess
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

import httpx2
import keyring
import pytest
from anyio import to_thread
from keyring.backends import null
from pydantic import SecretStr

from steward.accounts.oauth import devices
from steward.core import clock
from steward.core.manifest import app_names
from steward.core.tasks import task_group
from steward.serving.remote import cli, credentials, keychain
from steward.serving.remote.logins import LoginStore
from tests.support.assistant import in_process
from tests.support.installation import Installation, variables
from tests.support.keychain import running_keyring
from tests.support.relay import relaying
from tests.support.web import token_for


@pytest.fixture
def relay(site, monkeypatch):
    monkeypatch.setattr(credentials, "FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(credentials, "SECONDS_TO_RETRY", 3600)
    with relaying(site.url) as relay:
        yield relay


@pytest.fixture
def laptop(settings, tmp_path):
    return Installation(settings.model_copy(update={"home": tmp_path / "laptop"}))


@pytest.fixture
def store(laptop, relay):
    return LoginStore(laptop.but(url=relay.url).settings)


@pytest.fixture
def log_in(laptop, relay, site, settings, monkeypatch):
    """`steward auth login`, with a person who answers on the page."""

    def log_in(*flags, answer="allow"):
        def decide(codes):
            show(codes)
            cookie = {f"steward-session-{urlsplit(site.url).port}": token_for(settings, kind="session")}
            with httpx2.Client(base_url=site.url, cookies=cookie, timeout=120, verify=False) as browser:
                form = {answer: "1", "apps": list(app_names()), "csrf": browser.get("/csrf").json()["csrf"]}
                assert browser.post(f"/device?code={codes.user_code}", data=form).status_code == 303

        monkeypatch.setattr(cli, "_show_codes", decide)
        return laptop.quickly("auth", "login", relay.url, *flags)

    show = cli._show_codes
    monkeypatch.setattr(devices, "POLL_SECONDS", 0)
    return log_in


@pytest.fixture
def use_backend():
    before = keyring.get_keyring()
    yield keyring.set_keyring
    keyring.set_keyring(before)


def refreshes(relay):
    return sum(b"grant_type=refresh_token" in request.body for request in relay.requests)


def age(store, **changes):
    store.save(store.load().model_copy(update={"refresh_at": clock.now()} | changes))


def test_after_the_device_flow_the_apps_use_the_server_until_logout(log_in, laptop, site, store):
    done = log_in()
    assert done.exit_code == 0, done.output
    assert "/device?code=" in done.stderr
    assert "as owner (cellar, grocery, study, ping)" in done.stdout
    assert f"no system keychain. The token is in {store.path}" in done.stdout
    assert (store.path.stat().st_mode & 0o777, store.folder.stat().st_mode & 0o777) == (0o600, 0o700)
    site.post("cellar", "add_wine", name="Barolo")
    assert "Barolo" in laptop.quickly("cellar", "list").stdout
    assert not list(laptop.settings.home.glob("*.db"))

    token = store.load().access_token
    assert json.loads(laptop.quickly("auth", "logout", "--json").stdout)["revoked"]
    assert "INVALID_TOKEN" in laptop.but(token=SecretStr(token)).quickly("auth", "status").stderr
    assert "Run steward auth login" in laptop.quickly("cellar", "list").stderr
    laptop.quickly("auth", "logout", "--local")
    assert "No server is set" in laptop.quickly("auth", "status").stderr


def test_signing_in_again_revokes_the_earlier_sign_in(log_in, laptop, store):
    log_in()
    earlier = laptop.but(token=SecretStr(store.load().access_token))
    log_in("--read-only")
    assert "revoked" in earlier.quickly("auth", "status").stderr
    assert "read only" in laptop.quickly("auth", "status").stdout


def test_a_proxy_without_its_server_is_not_taken_for_a_wrong_address(log_in, laptop, relay):
    log_in()
    relay.faults = ["502", "502"]
    for command in (("cellar", "list"), ("auth", "login")):
        assert "is down or restarting (HTTP 502" in laptop.quickly(*command).stderr


def test_a_sign_in_can_be_narrowed_or_refused(log_in, laptop):
    assert "was refused" in log_in(answer="deny").stderr
    assert not (laptop.settings.home / "config.toml").exists()
    assert "(cellar; read only)" in log_in("--app", "cellar", "--read-only").stdout


def test_a_pasted_token_is_checked_and_the_setting_wins(laptop, relay, site, settings, stranger, store):
    assert "INVALID_TOKEN" in laptop.quickly("auth", "login", relay.url, "--paste", input="guess").stderr
    assert store.place() is None
    assert laptop.quickly("auth", "login", relay.url, "--paste", input=f"{site.token}\r\n").exit_code == 0
    other = laptop.but(token=SecretStr(token_for(settings, stranger.id)))
    seen = [json.loads(each.quickly("auth", "status", "--json").stdout) for each in (laptop, other)]
    assert [(each["name"], each["token_in"]) for each in seen] == [("owner", "file"), ("stranger", "setting")]


def test_a_token_is_refreshed_when_old_or_refused_through_faults(log_in, laptop, relay, store):
    log_in()
    age(store, expires_at=clock.now())
    relay.faults = ["502", "cut"]
    assert (laptop.quickly("auth", "status").exit_code, refreshes(relay)) == (0, 3)
    age(store, access_token="stale", refresh_at=None)
    assert (laptop.quickly("auth", "status").exit_code, refreshes(relay)) == (0, 4)
    # A token that still works is used while no new one can be had.
    age(store)
    relay.faults = ["502"] * 4
    assert (laptop.quickly("auth", "status").exit_code, refreshes(relay)) == (0, 8)
    age(store, refresh_token="revoked")
    assert "TOKEN_REFRESH_FAILED" in laptop.quickly("auth", "status").stderr


@pytest.mark.slow
async def test_four_servers_refresh_once_and_offer_what_local_ones_do(log_in, laptop, relay, store, settings):
    async def offers(assistant):
        client = assistant.client
        asked = client.list_tools, client.list_resources, client.list_resource_templates, client.list_prompts
        return [(await ask()).model_dump() for ask in asked]

    async def use(app, tool, arguments):
        await servers[app].call(tool, **arguments)

    await to_thread.run_sync(log_in)
    age(store, expires_at=clock.now())
    async with AsyncExitStack() as stack:
        servers = {app: await stack.enter_async_context(laptop.mcp(app)) for app in app_names()}
        async with task_group() as tasks:
            tasks.start_soon(use, "cellar", "list_wines", {})
            tasks.start_soon(use, "study", "list_materials", {})
            tasks.start_soon(use, "ping", "ping", {"message": "Done.", "notify_only": True})
            tasks.start_soon(servers["grocery"].refused, "query")
        assert refreshes(relay) == 1
        for app, remote in servers.items():
            async with in_process(app, settings) as local:
                assert await offers(remote) == await offers(local), app


def test_a_keychain_that_keeps_nothing_is_found_out(log_in, store, use_backend):
    use_backend(null.Keyring())
    assert "does not keep what it is given" in log_in().stdout
    assert store.load().refresh_token
    assert "does not keep" in keychain.keychain_problem()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_gnome_keyring(log_in, laptop, store, use_backend, monkeypatch):
    with running_keyring() as gnome:
        from keyring.backends import SecretService

        log_in()
        token = store.load().refresh_token
        monkeypatch.setenv(keychain.BUS, gnome.address)
        use_backend(SecretService.Keyring())
        assert (keychain.keychain_problem(), gnome.secrets()) == (None, "")
        assert "in the system keychain" in laptop.quickly("auth", "status").stdout
        assert token in gnome.secrets()
        assert token not in store.path.read_text()

        # An assistant passes its servers hardly any variables.
        bare = variables(laptop.settings) | {"HOME": str(laptop.cwd), "XDG_RUNTIME_DIR": str(laptop.cwd)}
        done = subprocess.run([laptop.command, "auth", "status"], env=bare, capture_output=True, text=True)
        assert "in the system keychain" in done.stdout, done.stderr

        laptop.quickly("auth", "logout")
        assert gnome.secrets() == ""
        log_in("--file")
        laptop.quickly("auth", "status")
        assert (store.place(), gnome.secrets()) == ("file", "")

        log_in()
        gnome.lock()
        assert "keychain is locked" in laptop.quickly("cellar", "list").stderr
        assert "keychain is locked. The token is in" in log_in().stdout
        assert laptop.quickly("cellar", "list").exit_code == 0
    # The keyring library leaves its connection open when it finds the keychain locked.
    gc.collect()
