"""The commands that let a user in, and out."""

import logging
import sys
from datetime import timedelta

import click

from steward import __version__
from steward.accounts import tokens
from steward.accounts.cli.group import as_user, commands, done
from steward.core.errors import StewardError
from steward.core.manifest import app_names
from steward.core.settings import Settings, load_settings
from steward.core.text import counted
from steward.serving.terminal import json_option, note, qr_code, show, table

log = logging.getLogger(__name__)


@commands.command()
@click.argument("name")
@click.option("--read-only", is_flag=True, help="The token can change nothing.")
@click.option(
    "--app", "apps", type=click.Choice(app_names()), multiple=True, help="Only this app. May be repeated."
)
@click.option("--days", type=click.IntRange(1, 36_500), help="How long it lasts. By default, until revoked.")
@click.option("--label", help="What it is for.")
@json_option
def token(
    name: str, read_only: bool, apps: tuple[str, ...], days: int | None, label: str | None, as_json: bool
) -> None:
    """Print a new bearer token for a user. It cannot be shown again.

    Example: steward admin token owner
    """
    life = timedelta(days) if days else None
    with as_user(name) as tx:
        issued = tokens.issue(tx, name=label, read_only=read_only, apps=apps or None, life=life)
    done(as_json, issued, token=issued)


@commands.command("list-tokens")
@click.argument("name")
@json_option
def list_tokens(name: str, as_json: bool) -> None:
    """List a user's tokens, browsers and connected assistants.

    Example: steward admin list-tokens owner
    """

    def row(each: tokens.Token) -> list[object]:
        rights = ", ".join([*(each.apps or ["everything"]), *["read-only"] * each.read_only])
        return [each.id, each.kind, each.name or "", rights, f"{each.created_at:%Y-%m-%d}"]

    with as_user(name) as tx:
        found = tokens.listing(tx)
    result = {"tokens": [each.model_dump(mode="json") for each in found]}
    show(result, as_json, lambda _: table(["Id", "Kind", "Name", "May use", "Made"], map(row, found)))


@commands.command("sign-in")
@click.argument("name")
@click.option("--url", help="The server's address. By default, the public one, or else port 8642 here.")
@json_option
def sign_in(name: str, url: str | None, as_json: bool) -> None:
    """Print a link that signs one browser in, within an hour.

    Example: steward admin sign-in owner
    """
    settings = load_settings()
    link = sign_in_link(settings, name, (url or settings.public_url or "http://127.0.0.1:8642").rstrip("/"))
    done(as_json, link, link=link)


@commands.command()
@click.argument("name")
@click.option("--id", "token_id", help="Only this one, as `list-tokens` names it.")
@json_option
def revoke(name: str, token_id: str | None, as_json: bool) -> None:
    """Revoke all of a user's tokens, and sign their browsers and assistants out.

    Example: steward admin revoke ola
    """
    with as_user(name) as tx:
        count = tokens.revoke_all(tx) if token_id is None else int(tokens.revoke(tx, token_id))
    if token_id is not None and not count:
        raise StewardError(
            "NOT_FOUND", f"{name} has no such token.", f"See: steward admin list-tokens {name}"
        )
    done(as_json, f"Revoked {counted(count, 'token')} of {name}.", name=name, revoked=count)


def announce(settings: Settings, address: str) -> None:
    """What `serve` says when it starts."""
    if settings.database_url and not settings.secret_key:
        log.warning(
            "Without STEWARD_SECRET_KEY, users cannot store a model key, and a copy of the database can sign "
            "tokens. Set it, the same on each node."
        )
    if settings.log_format == "json":
        log.info("serving", extra={"fields": {"address": address, "version": __version__}})
        return
    note(f"Steward is serving at {address}")
    # A shared server's log is no place for a way in.
    if settings.database_url:
        note("For a sign-in link, run: steward admin sign-in NAME")
    else:
        note(f"Sign in: {sign_in_link(settings, 'owner', address)}")
        if settings.public_url:
            link = sign_in_link(settings, "owner", settings.public_url)
            note(f"On a phone, scan this. It works once, within an hour: {link}")
            qr_code(link, stream=sys.stderr)
    note("MCP is at /mcp/APP and the gateway at /api/APP. For their bearer token: steward admin token owner")


def sign_in_link(settings: Settings, name: str, address: str) -> str:
    with as_user(name, settings) as tx:
        return tokens.sign_in_link(tx, address)
