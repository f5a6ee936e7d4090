"""The commands about users."""

import sys

import click

from steward.accounts import passwords, people, tokens
from steward.accounts.cli.group import as_system, as_user, commands, done
from steward.backup import saving
from steward.core.calls import users
from steward.core.calls.caller import OWNER
from steward.core.calls.files import MEGABYTE
from steward.core.calls.service import Json
from steward.core.errors import StewardError
from steward.core.manifest import manifests
from steward.core.settings import load_settings
from steward.core.storage import quota
from steward.core.storage.tables import limit_overrides
from steward.serving.terminal import json_option, show, table

TIERS = click.Choice(["free", "pro"])
LIMITS = click.Choice([limit for app in manifests().values() for limit in app.hourly_limits])


@commands.command("add-user")
@click.argument("name")
@click.option("--admin", is_flag=True, help="Give an admin's rights.")
@click.option("--tier", type=TIERS, default="free", show_default=True, help="The user's tier.")
@click.option("--subject", help="The `sub` in this user's tokens from the outside issuer.")
@json_option
def add_user(name: str, admin: bool, tier: str, subject: str | None, as_json: bool) -> None:
    """Add a user.

    Example: steward admin add-user ola
    """
    with as_system() as tx:
        people.set_subject(tx, people.add(tx, name, admin=admin, tier=tier), subject)
    done(as_json, f"Added {name}. Next: steward admin set-password {name}, or admin token {name}", name=name)


@commands.command("list-users")
@json_option
def list_users(as_json: bool) -> None:
    """List the users.

    Example: steward admin list-users
    """

    def row(user: Json) -> list[object]:
        marks = [mark for mark in ("admin", "disabled", "has_password") if user[mark]]
        limits = ", ".join(f"{limit} {per_hour}" for limit, per_hour in user["limits"].items())
        state, stored = ", ".join(marks).replace("_", " "), f"{user['stored_bytes'] / MEGABYTE:,.1f} MB"
        stored += f" of {user['quota_mb']:,}" if user["quota_mb"] else ""
        return [user["name"], user["tier"], state, stored, limits, user["subject"] or ""]

    with as_system() as tx:
        found = people.listing(tx)
    for user in found:
        with as_user(user["name"], write=False) as tx:
            user["stored_bytes"] = quota.bytes_stored(tx)
    headers = ["Name", "Tier", "State", "Stored", "Own limits", "Subject"]
    show({"users": found}, as_json, lambda _: table(headers, map(row, found)))


@commands.command("disable-user")
@click.argument("name")
@json_option
def disable_user(name: str, as_json: bool) -> None:
    """Shut a user out, and pause their background work. Their data and tokens are kept.

    Example: steward admin disable-user ola
    """
    _change(name, disabled=True)
    done(as_json, f"{name} is disabled.", name=name, disabled=True)


@commands.command("enable-user")
@click.argument("name")
@json_option
def enable_user(name: str, as_json: bool) -> None:
    """Let a disabled user in again.

    Example: steward admin enable-user ola
    """
    _change(name, disabled=False)
    done(as_json, f"{name} is enabled.", name=name, disabled=False)


@commands.command("delete-user")
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
def delete_user(name: str, yes: bool, as_json: bool) -> None:
    """Delete a user with all of their data, for good.

    Example: steward admin delete-user ola
    """
    with as_system() as tx:
        user = users.by_name(tx, name)
    if user.id == OWNER.id:
        raise StewardError(
            "CONFLICT", "The owner is built in.", "To shut it out, run: steward admin disable-user owner"
        )
    if not yes:
        click.confirm(f"Delete {name} and all that they stored?", abort=True, err=True)
    with as_system() as tx:
        people.delete(tx, user.id)
    saving.delete_copies(user.id, load_settings())
    done(as_json, f"Deleted {name}.", name=name)


@commands.command("set-password")
@click.argument("name")
@click.option("--remove", is_flag=True, help="Leave the user with no password.")
@json_option
def set_password(name: str, remove: bool, as_json: bool) -> None:
    """Set the password for the sign-in page, and sign the user's browsers out. It is asked for, or piped in.

    Example: steward admin set-password ola
    """
    with as_system() as tx:
        user = users.by_name(tx, name)
    password_hash = None if remove else passwords.hashed(_new_password())
    with as_system() as tx:
        passwords.store(tx, user.id, name, password_hash)
    with as_user(name) as tx:
        tokens.revoke_all(tx, "session")
    done(as_json, f"The password of {name} is {'removed' if remove else 'set'}.", name=name)


@commands.command("set-subject")
@click.argument("name")
@click.argument("subject", required=False)
@json_option
def set_subject(name: str, subject: str | None, as_json: bool) -> None:
    """Say which `sub` of the outside issuer is this user. With none, unlink the user.

    Example: steward admin set-subject ola 8f14e45f-ceea-4670-a9b2-7d0c6f1e2a55
    """
    with as_system() as tx:
        people.set_subject(tx, users.by_name(tx, name).id, subject)
    done(as_json, f"{name} is {'linked' if subject else 'unlinked'}.", name=name, subject=subject)


@commands.command("set-tier")
@click.argument("name")
@click.argument("tier", type=TIERS)
@json_option
def set_tier(name: str, tier: str, as_json: bool) -> None:
    """Set a user's tier.

    Example: steward admin set-tier ola pro
    """
    _change(name, tier=tier)
    done(as_json, f"{name} is on the {tier} tier.", name=name, tier=tier)


@commands.command("set-quota")
@click.argument("name")
@click.argument("megabytes", type=click.IntRange(1, 10**9), required=False)
@json_option
def set_quota(name: str, megabytes: int | None, as_json: bool) -> None:
    """Say how much a user may store. With no number, the setting `quota_mb` applies again.

    Example: steward admin set-quota ola 500
    """
    _change(name, quota_mb=megabytes)
    said = f"{name} may store {megabytes:,} MB." if megabytes else f"{name} has the usual quota."
    done(as_json, said, name=name, quota_mb=megabytes)


@commands.command("set-limit")
@click.argument("name")
@click.argument("limit", type=LIMITS)
@click.argument("per_hour", type=click.IntRange(0, 1_000_000))
@json_option
def set_limit(name: str, limit: str, per_hour: int, as_json: bool) -> None:
    """Give a user an hourly limit of their own.

    Example: steward admin set-limit ola study.utworz 30
    """
    with as_user(name) as tx:
        tx.put(limit_overrides, name=limit, per_hour=per_hour)
    done(as_json, f"{limit} is {per_hour} an hour for {name}.", name=name, limit=limit, per_hour=per_hour)


@commands.command("reset-limit")
@click.argument("name")
@click.argument("limit", type=LIMITS)
@json_option
def reset_limit(name: str, limit: str, as_json: bool) -> None:
    """Put a user back on the usual hourly limit.

    Example: steward admin reset-limit ola study.utworz
    """
    with as_user(name) as tx:
        tx.execute(limit_overrides.delete().where(limit_overrides.c.name == limit))
    done(as_json, f"{limit} is the usual one for {name}.", name=name, limit=limit)


def _new_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("New password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")


def _change(name: str, **values: object) -> None:
    with as_system() as tx:
        people.change(tx, users.by_name(tx, name).id, **values)
