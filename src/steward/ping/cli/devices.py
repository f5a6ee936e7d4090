"""Setting up a phone, and listing and removing devices."""

import sys
from urllib.parse import urlsplit

import click

from steward.serving.terminal import Json, Terminal, note, qr_code, say, table, with_terminal

_PHONES = click.Choice(["android", "iphone"], case_sensitive=False)


@click.command()
@click.option("--server", help="Your own ntfy server. By default, the one in use, or the ntfy_url setting.")
@click.option("--user", help="A login on that server. The password is asked for.")
@click.option("--token", envvar="NTFY_TOKEN", show_envvar=True, help="An access token, in place of a login.")
@click.option("--new-topics", is_flag=True, help="Replace the topics, if their names have leaked.")
@click.option("--phone", type=_PHONES, help="Which kind it is. At a terminal, you are asked.")
@with_terminal("ping")
async def setup(
    terminal: Terminal,
    server: str | None,
    user: str | None,
    token: str | None,
    new_topics: bool,
    phone: str | None,
) -> None:
    """Connect a phone through the ntfy app. Run it again to see the QR code again.

    Example: steward ping setup --server https://ntfy.example.org --user me
    """
    password = click.prompt("Password", hide_input=True, err=True) if user else None
    if phone is None and sys.stdin.isatty() and not terminal.as_json:
        phone = click.prompt("Which phone is it?", type=_PHONES, err=True)
    login: Json = {"user": user, "password": password, "token": token}
    done = await terminal.call("set_up_phone", server=server, new_topics=new_topics, phone=phone, **login)
    terminal.show(done, _show_setup)


@click.group(invoke_without_command=True)
@click.pass_context
def devices(context: click.Context) -> None:
    """List and remove phones and browsers.

    Example: steward ping devices list
    """
    if context.invoked_subcommand is None:
        context.invoke(list_devices)


@devices.command("list")
@with_terminal("ping")
async def list_devices(terminal: Terminal) -> None:
    """Show your devices.

    Example: steward ping devices list
    """

    def show(result: Json) -> None:
        if rows := [[device["id"], device["channel"], device["name"]] for device in result["devices"]]:
            table(["ID", "Channel", "Name"], rows)
        else:
            note("No device yet. Add your phone with: steward ping setup")

    terminal.show({"devices": (await terminal.call("status"))["devices"]}, show)


@devices.command()
@click.argument("device_id", metavar="ID")
@with_terminal("ping")
async def remove(terminal: Terminal, device_id: str) -> None:
    """Stop sending to a device, and take the open questions off it.

    Example: steward ping devices remove m4kq7d2xw9abc
    """
    terminal.show(await terminal.call("remove_device", id=device_id), lambda _: say("Removed."))


def _show_setup(phone: Json) -> None:
    from steward.core.addresses import is_loopback

    say("1. Install the ntfy app.")
    if phone["phone"] == "iphone":
        say("2. In the app, add this topic.")
    else:
        say("2. On Android, scan this. For an iPhone, run: steward ping setup --phone iphone\n")
        qr_code(phone["subscribe_url"])
    say(f"\n   Server: {phone['server']}\n   Topic:  {phone['topic']}\n\n3. Try it: steward ping test\n")
    if phone["advice"]:
        say("\n".join(phone["advice"]) + "\n")
    if phone["has_login"]:
        say("The app's buttons do not log in, so on the server run:")
        say(f"   ntfy access everyone {phone['reply_topic']} write-only")
    else:
        say("Keep the topic secret: whoever knows it can read and answer your agents' questions.")
    if is_loopback(urlsplit(phone["server"]).hostname or ""):
        note("A phone cannot reach this server's address. Give --server an address that it can.")


COMMANDS = [setup, devices]
