"""`steward auth`: signing in to a hosted server."""

import os
import sys
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from steward.core.errors import StewardError
from steward.core.manifest import app_names
from steward.serving.terminal import Json, json_option, note, qr_code, say, show

if TYPE_CHECKING:
    from steward.core.settings import Settings
    from steward.serving.remote.logins import Login, LoginStore
    from steward.serving.remote.oauth_client import DeviceCodes


@click.group("auth")
def commands() -> None:
    """Sign in to a hosted server.

    Example: steward auth login https://steward.example.org
    """


@commands.command()
@click.argument("url", required=False)
@click.option("--paste", is_flag=True, help="Read a token from the keyboard or a pipe.")
@click.option(
    "--app", "apps", multiple=True, type=click.Choice(app_names()), help="Only this app. Repeatable."
)
@click.option("--read-only", is_flag=True, help="Ask for no right to change anything.")
@click.option("--file", "in_file", is_flag=True, help="Keep the token in a private file, not the keychain.")
@json_option
def login(
    url: str | None, paste: bool, apps: tuple[str, ...], read_only: bool, in_file: bool, as_json: bool
) -> None:
    """Sign in, by approving a code in any browser. From then on, the apps use that server's data.

    Example: steward auth login https://steward.example.org
    """
    import anyio

    from steward.core.addresses import is_loopback
    from steward.core.settings import config

    if paste and (apps or read_only):
        raise click.UsageError("A pasted token has its rights already. Leave out --app and --read-only.")
    settings = _settings(url)
    address = urlsplit(settings.url or "")
    if address.scheme == "http" and not is_loopback(address.hostname or ""):
        note("That address is not https, so anyone on the way can read your token.")
    scope = " ".join([*apps, *["read-only"] * read_only])
    result = anyio.run(_sign_in, settings, _pasted() if paste else None, scope, in_file)
    config.save(settings, {"url": settings.url})
    show(result, as_json, _describe)
    if os.environ.get("STEWARD_URL", "").rstrip("/") not in ("", settings.url):
        note("STEWARD_URL names another server, and wins. Unset it.")
    if settings.token:
        note("The token setting (STEWARD_TOKEN) wins over this sign-in. Unset it.")
    note("Restart your assistants. Data on this computer stays where it is; backup and restore move it.")


@commands.command()
@json_option
def status(as_json: bool) -> None:
    """Show whom the server takes you for, and where your token is. Exits 1 if you are not signed in.

    Example: steward auth status
    """
    import anyio

    show(anyio.run(_status, _settings()), as_json, _describe)


@commands.command()
@click.option("--local", is_flag=True, help="Also forget the server, and use this computer's data again.")
@json_option
def logout(local: bool, as_json: bool) -> None:
    """End the sign-in, here and on the server.

    Example: steward auth logout --local
    """
    import anyio

    from steward.core.settings import config

    settings = _settings()
    result = anyio.run(_sign_out, settings)
    if local:
        config.save(settings, {"url": None})
    was = "Signed out of" if result["signed_out"] else "You were not signed in to"
    show(result, as_json, f"{was} {settings.url}.")
    if result["signed_out"] and not result["revoked"]:
        note("The token is gone from here, but still good. Revoke it on the server's Settings page.")
    if settings.token:
        note("The token setting (STEWARD_TOKEN) still signs you in. Unset it.")
    if not local:
        note("The apps still look to that server. For this computer's data: steward auth logout --local")


async def _sign_in(settings: "Settings", pasted: "Login | None", scope: str, in_file: bool) -> Json:
    from pydantic import SecretStr

    from steward.serving.remote.service import connection

    async with connection(settings) as server:
        new = pasted or await server.credentials.oauth.sign_in(scope, _show_codes)
        async with connection(settings.model_copy(update={"token": SecretStr(new.access_token)})) as trial:
            who = await trial.request("/api/me")
        await server.credentials.replace(new, in_file=in_file)
        return who | _whereabouts(server.credentials.store)


async def _status(settings: "Settings") -> Json:
    from steward.serving.remote.service import connection

    async with connection(settings) as server:
        result = await server.request("/api/me") | _whereabouts(server.credentials.store)
    return result | {"token_in": "setting", "file": None} if settings.token else result


async def _sign_out(settings: "Settings") -> Json:
    from steward.serving.remote.service import connection

    async with connection(settings) as server:
        had_one = server.credentials.store.place() is not None
        return {"server": settings.url, "signed_out": had_one, "revoked": await server.credentials.end()}


def _settings(url: str | None = None) -> "Settings":
    from steward.core.logs import start_logging
    from steward.core.settings import load_settings

    start_logging("ERROR")
    settings = load_settings(**{"url": url if "://" in url else f"https://{url}"} if url else {})
    if not settings.url:
        raise StewardError(
            "NOT_AUTHENTICATED",
            "No server is set, so data stays on this computer.",
            "Run: steward auth login URL",
        )
    return settings


def _pasted() -> "Login":
    from steward.serving.remote.credentials import fit_for_a_header
    from steward.serving.remote.logins import Login

    text = click.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read(100_000)
    return Login(access_token=fit_for_a_header(text.strip("\ufeff\"' \t\r\n").removeprefix("Bearer ")))


def _show_codes(codes: "DeviceCodes") -> None:
    link = codes.verification_uri_complete or codes.verification_uri
    note(f"Open {link}\nand check that it shows the code {codes.user_code}")
    if sys.stderr.isatty():
        qr_code(link, stream=sys.stderr)


def _whereabouts(store: "LoginStore") -> Json:
    place = store.place()
    file = str(store.path) if place == "file" else None
    return {"server": store.server, "token_in": place, "file": file, "keychain_problem": store.why_in_a_file}


def _describe(result: Json) -> None:
    rights = ", ".join(result["apps"]) + ("; read only" if result["read_only"] else "")
    say(f"Signed in to {result['server']} as {result['name']} ({rights}).")
    places = {
        "keychain": "the system keychain",
        "file": f"{result['file']}, which only you can read",
        "setting": "the token setting (STEWARD_TOKEN)",
    }
    say(f"{result['keychain_problem'] or ''} The token is in {places[result['token_in']]}.".strip())
