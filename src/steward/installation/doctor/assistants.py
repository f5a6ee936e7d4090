"""Checking the entries in each assistant's config."""

import json
import os
from dataclasses import replace

import anyio

from steward.core import launching
from steward.core.errors import StewardError
from steward.core.manifest import app_names
from steward.core.settings import Settings
from steward.core.tasks import task_group
from steward.installation.clients.config_file import ConfigFile, Entry
from steward.installation.clients.entries import is_launchable, other_data, server_name, switched_off
from steward.installation.clients.known import CLIENTS, Client
from steward.installation.doctor.finding import Finding, failed_with, noted, noted_with
from steward.installation.doctor.trial import trial


async def check_assistants(settings: Settings) -> list[Finding]:
    findings, launches = [], []
    for client in CLIENTS.values():
        try:
            file = ConfigFile(client)
        except StewardError as error:
            findings.append(failed_with(client.title, error))
            continue
        entries = {
            app: file.servers[server_name(app)] for app in app_names() if server_name(app) in file.servers
        }
        if entries and (complaint := file.complaint()):
            findings.append(failed_with(client.title, complaint))
        elif not entries and client.is_here():
            findings.append(noted(client.title, "Not connected.", launching.as_typed("install", client.name)))
        launches += [(client, app, entry) for app, entry in entries.items()]
    if not launches and not findings:
        return [noted("Assistants", "None was found.", launching.as_typed("install", "--help"))]

    # Clients mostly launch the very same thing, and once will do for them all.
    distinct = {
        _launch_of(entry): (client, app, entry) for client, app, entry in launches if is_launchable(entry)
    }
    outcomes: dict[str, Finding] = {}
    few_at_once = anyio.CapacityLimiter(min(4, os.cpu_count() or 1))

    async def try_one(client: Client, app: str, entry: Entry) -> None:
        shares_our_server = bool(settings.url) and not other_data(client, app, entry, settings)
        hosted = shares_our_server or bool((entry.get("env") or {}).get("STEWARD_URL"))
        async with few_at_once:
            outcomes[_launch_of(entry)] = await trial(app, entry, hosted=hosted)

    async with task_group() as tasks:
        for launch in distinct.values():
            tasks.start_soon(try_one, *launch)
    return findings + [_judged(*each, outcomes, settings) for each in launches]


def _judged(
    client: Client, app: str, entry: Entry, outcomes: dict[str, Finding], settings: Settings
) -> Finding:
    subject = f"{client.title}: {app}"
    if not is_launchable(entry):
        return noted(subject, "It launches no command, so it was not tried.", "Check it in the assistant.")
    outcome = replace(outcomes[_launch_of(entry)], subject=subject)
    caveat = switched_off(entry) or other_data(client, app, entry, settings)
    if outcome.status == "ok":
        return noted_with(subject, caveat) if caveat else outcome
    if outcome.fix is None:
        return replace(outcome, fix=launching.as_typed("install", client.name, app))
    return replace(outcome, fix=f"{outcome.fix} {caveat.message}") if caveat else outcome


def _launch_of(entry: Entry) -> str:
    return json.dumps([entry["command"], entry.get("args"), entry.get("env")], sort_keys=True, default=str)
