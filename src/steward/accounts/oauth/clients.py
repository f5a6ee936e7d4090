"""OAuth clients: Steward's own command, those that register, and those whose id is a document's address."""

import json
from datetime import timedelta
from urllib.parse import urlsplit

from mcp.shared.auth import InvalidRedirectUriError, OAuthClientInformationFull
from pydantic import AnyUrl
from sqlalchemy import select

from steward.accounts.tables import oauth_clients
from steward.accounts.tokens import digest_of
from steward.core import clock
from steward.core.addresses import is_loopback
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.http import fetch_document
from steward.core.i18n.messages import _
from steward.core.storage.database import Transaction
from steward.core.text import clip, printable, storable
from steward.serving.http.device_flow import CLIENT_ID, DEVICE_GRANT

UNUSED_FOR = timedelta(days=7)
LONGEST_ID = 500
LONGEST_DESCRIPTION = 10_000

_KEPT = {"client_id", "client_name", "redirect_uris", "grant_types", "token_endpoint_auth_method"}
_SCHEMES_OF_THE_BROWSER = {"about", "blob", "data", "file", "ftp", "javascript", "vbscript", "ws", "wss"}


class Client(OAuthClientInformationFull):
    secret_digest: str | None = None

    @property
    def name(self) -> str:
        return shown(self.client_name or "") or "An assistant"

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        # A program on the user's computer listens on whichever port is free (RFC 8252).
        if redirect_uri and is_on_loopback(redirect_uri):
            if _without_port(redirect_uri) in map(_without_port, self.redirect_uris or []):
                return redirect_uri
            raise InvalidRedirectUriError("It is not registered.")
        return super().validate_redirect_uri(redirect_uri)


COMMAND = Client(
    client_id=CLIENT_ID,
    client_name="Steward",
    grant_types=[DEVICE_GRANT, "refresh_token"],
    token_endpoint_auth_method="none",
)


def shown(name: str) -> str:
    """A name that a stranger chose, fit for a page and the database."""
    return clip(" ".join(printable(storable(name)).split()), 60)


def find(tx: Transaction, client_id: str) -> Client | None:
    if client_id == COMMAND.client_id:
        return COMMAND
    row = client_id.isprintable() and tx.first(select(oauth_clients).where(oauth_clients.c.id == client_id))
    return Client(**row.description, secret_digest=row.secret_digest) if row else None


def save(tx: Transaction, client: OAuthClientInformationFull) -> None:
    if not client.redirect_uris or not all(map(_is_safe_to_return_to, client.redirect_uris)):
        raise StewardError(
            "VALIDATION_ERROR",
            _(
                "Each redirect address must be https, http on loopback or an app's own scheme, "
                "with no fragment."
            ),
        )
    description = client.model_dump(mode="json", include=_KEPT)
    if len(json.dumps(description)) > LONGEST_DESCRIPTION:
        raise StewardError(
            "TOO_LARGE", _("The client's name and addresses are too long."), _("Register fewer.")
        )
    tx.execute(oauth_clients.delete().where(oauth_clients.c.expires_at <= clock.now()))
    lapsing = {} if find(tx, client.client_id) else {"expires_at": clock.now() + UNUSED_FOR}
    secret_digest = client.client_secret and digest_of(client.client_secret)
    tx.put(
        oauth_clients, id=client.client_id, description=description, secret_digest=secret_digest, **lapsing
    )


def keep(tx: Transaction, client_id: str) -> None:
    tx.execute(oauth_clients.update().where(oauth_clients.c.id == client_id).values(expires_at=None))


async def up_to_date(runtime: Runtime, client_id: str) -> Client:
    """A document is read only here, for a signed-in user. The token endpoint uses the stored copy."""
    if client_id.startswith("https://") and len(client_id) <= LONGEST_ID:
        described = await _from_document(client_id, public_only=not runtime.settings.allow_private_addresses)
        await runtime.write_as_system(lambda tx: save(tx, described))
    if client := await runtime.read_as_system(lambda tx: find(tx, client_id)):
        return client
    raise StewardError(
        "NOT_FOUND",
        _("This server does not know that assistant."),
        _("Remove Steward from it, and add it again."),
    )


async def _from_document(address: str, *, public_only: bool) -> OAuthClientInformationFull:
    try:
        parts = urlsplit(address)
        if parts.path in ("", "/") or parts.fragment or "@" in parts.netloc:
            raise ValueError
        document = await fetch_document(address, public_only=public_only)
        client = OAuthClientInformationFull.model_validate_json(document)
        if client.client_id != address or client.client_secret:
            raise ValueError
    except ValueError:
        raise StewardError(
            "VALIDATION_ERROR",
            _("{address} is no client's description of itself.", address=address),
            _("Tell the assistant's maker."),
        ) from None
    return client.model_copy(update={"token_endpoint_auth_method": "none"})


def _is_safe_to_return_to(address: AnyUrl) -> bool:
    if address.fragment is not None or address.username or address.scheme in _SCHEMES_OF_THE_BROWSER:
        return False
    return address.scheme != "http" or is_on_loopback(address)


def is_on_loopback(address: AnyUrl) -> bool:
    return address.scheme == "http" and is_loopback((address.host or "").strip("[]"))


def _without_port(address: AnyUrl) -> tuple[str | None, ...]:
    return address.scheme, address.username, address.host, address.path, address.query, address.fragment
