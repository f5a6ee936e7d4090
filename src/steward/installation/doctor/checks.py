"""The checks of this installation itself."""

import shutil
import subprocess
import sys
from contextlib import closing

from anyio import to_thread
from sqlalchemy import text

from steward import __version__, apps
from steward.core import launching
from steward.core.ai import language_model
from steward.core.calls.caller import OWNER, Origin
from steward.core.calls.files import MEGABYTE
from steward.core.errors import StewardError
from steward.core.extras import EXTRAS, install_command, require_extra
from steward.core.folders import DATABASE_FILE
from steward.core.settings import Settings
from steward.core.storage.database import Database
from steward.core.storage.formats import revisions
from steward.installation import autostart, service
from steward.installation.doctor.finding import Finding, failed, noted, noted_with, ok
from steward.serving.remote import keychain
from steward.serving.remote.logins import LoginStore
from steward.serving.remote.service import connection

LEAST_FREE_SPACE = 100 * MEGABYTE


async def check_settings(settings: Settings) -> list[Finding]:
    if advice := launching.left_behind(settings):
        return [noted("Settings", *advice)]
    file = settings.config_file
    return [ok("Settings", str(file) if file.exists() else f"The defaults; there is no {file}.")]


async def check_database(settings: Settings) -> list[Finding]:
    if settings.url:
        async with connection(settings) as server:
            who = await server.request("/api/me")
        return [ok("Database", f"On {settings.url}, where you are {who['name']}.")]
    return [await to_thread.run_sync(_database, settings)]


def _database(settings: Settings) -> Finding:
    with closing(Database(settings)) as database:
        with database.as_user(OWNER.id, write=True):
            if settings.database_url:
                return ok("Database", f"PostgreSQL, format {revisions()[-1]}")
        with database.as_system() as tx:
            verdict = tx.scalar(text("PRAGMA quick_check(1)"))
    file = settings.data_folder / DATABASE_FILE
    if verdict != "ok":
        fix = "Move it away, then bring your last backup back with: steward restore FILE"
        return failed("Database", f"{file} is damaged: {' '.join(verdict.split())}", fix)
    if (free := shutil.disk_usage(file.parent).free) < LEAST_FREE_SPACE:
        return failed("Database", f"The disk of {file} has {free // MEGABYTE} MB left.", "Free some space.")
    return ok("Database", f"{file}, format {revisions()[-1]}")


async def check_extras(settings: Settings) -> list[Finding]:
    present = [name for name, extra in EXTRAS.items() if extra.is_installed]
    findings = [ok("Extras", ", ".join(present))] if present else []
    if absent := [name for name in EXTRAS if name not in present]:
        findings.append(noted("Extras", f"Not installed: {', '.join(absent)}.", install_command("NAME")))
    # Those with compiled parts can be there and still not load. In a child, since loading can crash.
    for name in {"ocr", "semantic", "postgres"}.intersection(present):
        command = [sys.executable, "-P", "-c", f"import {', '.join(EXTRAS[name].modules)}"]
        done = await to_thread.run_sync(_run, command)
        if done.returncode:
            cause = (done.stderr.strip().splitlines() or ["it crashed"])[-1]
            fix = "Install the system library that this names, if any. Otherwise run install.sh again."
            findings.append(failed("Extras", f"{name} does not load: {cause}", fix))
    return findings


def _run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


async def check_keychain(settings: Settings) -> list[Finding]:
    problem = await to_thread.run_sync(keychain.keychain_problem)
    if problem is None:
        return [ok("Keychain", "It keeps a secret.")]
    store = LoginStore(settings)
    if store.place() == "keychain" and not settings.token:
        fix = f"Unlock it, or do without: {launching.as_typed('auth', 'login', '--file')}"
        return [failed("Keychain", f"{problem} Your sign-in is in it.", fix)]
    if store.place() == "file":
        fix = "To keep it in the keychain, unlock one or install one, such as gnome-keyring."
        return [noted("Keychain", f"{problem} Your sign-in is in {store.path}.", fix)]
    return [ok("Keychain", f"{problem} Only a sign-in to a hosted server would use it.")]


async def check_model(settings: Settings, *, offline: bool) -> list[Finding]:
    if settings.url:
        return []
    if (model := language_model.configured(settings)) is None:
        return [ok("Model", "None is set, and an assistant needs none.")]
    if offline:
        language_model.parts_of(model.name, "MODEL_REQUIRED")
        require_extra("llm", "pydantic_ai", "A language model")
        return [ok("Model", f"{model.name} is set, and was not asked.")]
    # A reasoning model thinks before its one word.
    await model.write("Reply with the one word: ready", "Are you there?", max_tokens=4_000)
    return [ok("Model", f"{model.name} answers.")]


async def check_devices(settings: Settings) -> list[Finding]:
    try:
        async with apps.connect("ping", settings) as ping:
            devices = (await ping.invoke(Origin(OWNER, "cli", 60), "check_devices", {}))["devices"]
    except StewardError as error:
        # Someone who signed in for other apps alone has done nothing wrong.
        if error.code in ("FORBIDDEN", "NOT_PRO"):
            return [noted_with("Devices", error)]
        raise
    if not devices:
        return [noted("Devices", "None, so pings wait at the terminal.", launching.as_typed("ping", "setup"))]
    return [
        failed(
            "Devices",
            f"{device['name']}: {device['problem']}",
            f"Set it up again, or remove it: {launching.as_typed('ping', 'devices', 'remove', device['id'])}",
        )
        if device["problem"]
        else ok("Devices", f"{device['name']} ({device['channel']})")
        for device in devices
    ]


async def check_service(settings: Settings) -> list[Finding]:
    manager, address = autostart.this_systems(), service.remembered(settings)
    if not (manager.is_installed and address):
        return []
    version, again = await to_thread.run_sync(service.running_version, address), "steward service install"
    if version is None:
        return [failed("Service", f"{address} does not answer.", f"See {manager.log}, then run: {again}")]
    if version != __version__:
        return [noted("Service", f"It still runs version {version}.", again)]
    return [ok("Service", address)]
