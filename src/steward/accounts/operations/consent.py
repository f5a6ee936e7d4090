"""Letting an assistant or a terminal in."""

import re
from typing import Any
from urllib.parse import urlencode, urlsplit

from mcp.server.auth.handlers.authorize import AuthorizationRequest
from mcp.shared.auth import InvalidRedirectUriError
from pydantic import AnyUrl, ValidationError

from steward.accounts import tokens
from steward.accounts.oauth import clients, devices
from steward.accounts.oauth.grants import Scope
from steward.accounts.operations import Short, Text
from steward.core.calls.call import Call
from steward.core.calls.models import Remark, Result
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.manifest import app_names
from steward.core.storage.database import Row


class Wish(Result):
    """Who asks to be let in, and to what."""

    name: str
    apps: list[str]
    read_only: bool


class ClientWish(Wish):
    published_by: str | None
    returns_to: Remark


class DeviceWish(Wish):
    code: str
    address: str


async def review_client(call: Call, request: dict[str, str], issuer: str) -> ClientWish:
    """`request` is the query of an authorization request to the server at `issuer`."""
    asked, client, back = await _checked(call, request)
    scope, _path = _reach(asked, issuer)
    elsewhere = (
        back.host if back.scheme == "https" else _("the app that opens {scheme}: links", scheme=back.scheme)
    )
    return ClientWish(
        name=client.name,
        apps=list(scope.apps),
        read_only=scope.read_only,
        published_by=urlsplit(client.client_id).hostname,
        returns_to=_("a program on this device") if clients.is_on_loopback(back) else elsewhere or "",
    )


async def answer_client(
    call: Call, request: dict[str, str], issuer: str, allow: bool, apps: list[Short], read_only: bool = False
) -> Text:
    """Returns where the browser goes next."""
    asked, client, back = await _checked(call, request)
    scope, path = _reach(asked, issuer)
    answer: dict[str, Any] = {"error": "access_denied"}
    if allow:
        scope = _narrowed(scope, apps, read_only)
        details = {
            "client_id": client.client_id,
            "code_challenge": asked.code_challenge,
            "redirect_uri": str(back),
            "redirect_uri_provided_explicitly": asked.redirect_uri is not None,
            "path": path,
        }
        await call.runtime.write_as_system(lambda tx: clients.keep(tx, client.client_id))
        rights: dict[str, Any] = {"read_only": scope.read_only, "apps": scope.apps}
        answer = {
            "code": await call.write(
                tokens.issue, "authorization", name=client.name, details=details, **rights
            )
        }
    answer |= {"iss": issuer} | ({} if asked.state is None else {"state": asked.state})
    return Text(text=f"{back}{'&' if back.query else '?'}{urlencode(answer)}")


async def review_device(call: Call, code: Short) -> DeviceWish:
    request = await _device(call, code)
    scope = Scope.of(request.scope)
    return DeviceWish(
        name=request.name,
        apps=list(scope.apps),
        read_only=scope.read_only,
        code=request.user_code,
        address=request.address,
    )


async def answer_device(
    call: Call, code: Short, allow: bool, apps: list[Short], read_only: bool = False
) -> Text:
    request = await _device(call, code)
    allowed = _narrowed(Scope.of(request.scope), apps, read_only) if allow else None
    await call.runtime.write_as_system(lambda tx: devices.decide(tx, request, call.caller.id, allowed))
    if allow:
        return Text(text=_("{name} is signed in. You can go back to it.", name=request.name))
    return Text(text=_("{name} is refused.", name=request.name))


async def _checked(
    call: Call, request: dict[str, str]
) -> tuple[AuthorizationRequest, clients.Client, AnyUrl]:
    """A fault is shown to the user and never sent on, so that this server redirects nobody unasked."""
    try:
        asked = AuthorizationRequest.model_validate(request)
    except ValidationError as error:
        raise _unusable(
            _("its {parameter} is missing or not allowed", parameter=error.errors()[0]["loc"][0])
        ) from None
    if "code_challenge_method" not in request or not re.fullmatch(
        r"[\w-]{43}", asked.code_challenge, re.ASCII
    ):
        raise _unusable(_("it needs a PKCE code_challenge, made with S256"))
    client = await clients.up_to_date(call.runtime, asked.client_id)
    try:
        return asked, client, client.validate_redirect_uri(asked.redirect_uri)
    except InvalidRedirectUriError:
        raise _unusable(_("its redirect_uri is not one that the assistant registered")) from None


def _reach(asked: AuthorizationRequest, issuer: str) -> tuple[Scope, str]:
    """A token for one app's MCP address counts there and nowhere else."""
    scope, resource = Scope.of(asked.scope), (asked.resource or issuer).rstrip("/").lower()
    if resource == issuer.lower():
        return scope, ""
    for app in app_names():
        if resource == f"{issuer}/mcp/{app}".lower():
            return Scope([app], scope.read_only), f"/mcp/{app}"
    raise _unusable(_("its resource is not {issuer}/mcp/APP", issuer=issuer))


def _narrowed(asked: Scope, apps: list[str], read_only: bool) -> Scope:
    if chosen := [app for app in asked.apps if app in apps]:
        return Scope(chosen, asked.read_only or read_only)
    raise StewardError("VALIDATION_ERROR", _("Choose at least one app, or refuse."))


async def _device(call: Call, code: str) -> Row:
    if request := await call.runtime.write_as_system(lambda tx: devices.pending(tx, call.caller.id, code)):
        return request
    raise StewardError(
        "NOT_FOUND",
        _("That code is wrong, used or expired."),
        _("Check it, or sign in again at the terminal."),
    )


def _unusable(reason: str) -> StewardError:
    return StewardError(
        "VALIDATION_ERROR",
        _("The assistant's request cannot be used: {reason}.", reason=reason),
        _("Connect again from the assistant."),
    )
