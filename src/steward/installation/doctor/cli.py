"""`steward doctor`."""

import logging
import sys
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial

import anyio
import click

from steward.core.errors import StewardError
from steward.core.settings import Settings, load_settings
from steward.core.text import counted, printable
from steward.installation.doctor import checks
from steward.installation.doctor.assistants import check_assistants
from steward.installation.doctor.finding import Finding, failed_with
from steward.serving.terminal import Bar, json_option, say, show

_COLOURS = {"ok": "green", "note": "yellow", "failed": "red"}


@click.command()
@click.option("--offline", is_flag=True, help="Do not contact the model or the ntfy server.")
@json_option
def doctor(offline: bool, as_json: bool) -> None:
    """Check the set-up, and launch each server as each connected assistant would. Exits 1 on a failure.

    Example: steward doctor --offline
    """
    # The findings say it all, and better.
    logging.getLogger().addHandler(logging.NullHandler())
    with Bar() as bar:
        findings = anyio.run(_examine, offline, bar)
    failures = sum(finding.status == "failed" for finding in findings)
    result = {"ok": not failures, "findings": [asdict(finding) for finding in findings]}
    show(result, as_json, lambda _: _report(findings, failures))
    if failures:
        sys.exit(1)


async def _examine(offline: bool, bar: Bar) -> list[Finding]:
    try:
        settings = load_settings()
    except StewardError as error:
        return [failed_with("Settings", error)]
    steps: dict[str, Callable[[Settings], Awaitable[list[Finding]]]] = {
        "Settings": checks.check_settings,
        "Database": checks.check_database,
        "Extras": checks.check_extras,
        "Keychain": checks.check_keychain,
        "Model": partial(checks.check_model, offline=offline),
        **({} if offline else {"Devices": checks.check_devices}),
        "Service": checks.check_service,
        "Assistants": check_assistants,
    }
    findings: list[Finding] = []
    for done, (subject, check) in enumerate(steps.items()):
        bar.show(done, len(steps), subject)
        try:
            findings += await check(settings)
        except StewardError as error:
            finding = failed_with(subject, error)
            # A database that is down fails each check that needs it.
            if all(finding.detail != earlier.detail for earlier in findings):
                findings.append(finding)
    return findings


def _report(findings: list[Finding], failures: int) -> None:
    from rich.console import Console
    from rich.text import Text

    console, width = Console(soft_wrap=True), max(len(finding.subject) for finding in findings)
    for finding in findings:
        status = (f"{finding.status:<6}", _COLOURS[finding.status])
        console.print(Text.assemble(status, f"  {finding.subject:<{width}}  {printable(finding.detail)}"))
        if finding.fix:
            say(f"{'':<{width + 10}}→ {finding.fix}")
    say(f"\n{counted(failures, 'check')} failed." if failures else "\nAll is well.")
