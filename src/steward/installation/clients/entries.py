"""What a client needs to know to launch each app."""

from collections.abc import Sequence

from steward.core import launching
from steward.core.errors import StewardError
from steward.core.manifest import manifests
from steward.core.settings import Settings
from steward.installation.clients.config_file import ConfigFile, Entry
from steward.installation.clients.known import Client

READ_ONLY = "--read-only"


def server_name(app: str) -> str:
    return f"steward-{app}"


def entry_for(client: Client, app: str, settings: Settings, read_only: bool | None, old: Entry) -> Entry:
    """What the user has added to the `old` entry stays, and so do the time limits in it."""
    program, *start = launching.command()
    if read_only is None:
        read_only = READ_ONLY in (old.get("args") or [])
    is_patient = manifests()[app].waits_for_people
    # A variable would overrule the wait that the user chose in `config.toml`.
    waits = is_patient and "max_wait_seconds" not in settings.model_fields_set
    wait = {"STEWARD_MAX_WAIT_SECONDS": str(client.wait_seconds)} if waits else {}
    variables = wait | (old.get("env") or {}) | launching.variables(settings)
    launch: Entry = {"command": program, "args": [*start, "mcp", app, *([READ_ONLY] if read_only else [])]}
    if variables:
        launch["env"] = variables
    return {**launch, **client.fields, **(client.patience if is_patient else {}), **old, **launch}


def entries_for(
    file: ConfigFile, apps: Sequence[str], settings: Settings, read_only: bool | None
) -> dict[str, Entry]:
    entries = {}
    for app in apps:
        old = file.servers.get(server_name(app), {})
        if old != {} and not is_launchable(old):
            raise StewardError(
                "CONFLICT",
                f"{file.path} has a {server_name(app)} that launches no command, such as a hosted one.",
                f"It is unchanged. To replace it, first run: steward uninstall {file.client.name} {app}",
            )
        entries[server_name(app)] = entry_for(file.client, app, settings, read_only, old)
    return entries


def other_data(client: Client, app: str, entry: Entry, settings: Settings) -> StewardError | None:
    """What to say if the entry leads to other data than this terminal's."""
    theirs, ours = entry.get("env") or {}, launching.variables(settings)
    from_config = {"STEWARD_URL": settings.url, "STEWARD_HOME": settings.home and str(settings.data_folder)}
    for name in ("STEWARD_HOME", "STEWARD_URL", "XDG_DATA_HOME"):
        if theirs.get(name) in (ours.get(name), from_config.get(name) or ours.get(name)):
            continue
        # Installing alone never drops a variable, since that would hide the data from the assistant.
        steps = ["install"] if name in ours else ["uninstall", "install"]
        commands = ", then ".join(launching.as_typed(step, client.name, app) for step in steps)
        return StewardError(
            "CONFLICT",
            f"It is not on this terminal's data: its {name} is {theirs.get(name, 'not set')}, and here it is "
            f"{ours.get(name, 'not set')}.",
            f"If it should be, run {commands}",
        )
    return None


def switched_off(entry: Entry) -> StewardError | None:
    if entry.get("disabled") is True or entry.get("enabled") is False:
        return StewardError("CONFLICT", "It is switched off.", "Switch it on in the assistant.")
    return None


def is_launchable(entry: object) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("command"), str)
        and isinstance(entry.get("args") or [], list)
        and isinstance(entry.get("env") or {}, dict)
    )
