"""What OAuth clients call: discovery, registration, tokens and the device flow. Consent is a page."""

import base64
import hmac
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, cast
from urllib.parse import unquote

from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.server.auth.provider import TokenError
from mcp.server.auth.settings import ClientRegistrationOptions
from mcp.shared.auth import OAuthClientInformationFull
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from steward.accounts.oauth import clients, devices
from steward.accounts.oauth.grants import Scope
from steward.accounts.oauth.provider import Provider
from steward.accounts.tokens import digest_of
from steward.core.calls.caller import Caller
from steward.core.calls.runtime import Runtime
from steward.core.errors import HTTP_STATUS, StewardError
from steward.core.manifest import app_names
from steward.serving.http.device_flow import CLIENT_ID, DEVICE_GRANT
from steward.serving.http.guard import Guard
from steward.serving.http.rates import network_of

LONGEST_BODY = 50_000

_NO_STORE = {"Cache-Control": "no-store"}


def account_routes(runtime: Runtime, guard: Guard) -> list[BaseRoute]:
    def endpoint(method: str, path: str, answer: Callable[["Exchange"], Awaitable[Response]]) -> Route:
        async def respond(request: Request) -> Response:
            try:
                # No cookie counts here, so any origin may call.
                guard.check_host(request)
                length = request.headers.get("content-length", "")
                if method == "POST" and not (length.isdigit() and int(length) <= LONGEST_BODY):
                    raise StewardError("TOO_LARGE", f"Send a Content-Length of up to {LONGEST_BODY:,} bytes.")
                return await answer(Exchange(runtime, request))
            except StewardError as error:
                status = HTTP_STATUS[error.code]
                code = "temporarily_unavailable" if status in (429, 503) else "invalid_request"
                return _refusal(code, error.message, status)
            except (HTTPException, ClientDisconnect):
                return _refusal("invalid_request", "The form arrived broken. Send it again.")
            finally:
                await request.close()

        return Route(path, respond, methods=[method])

    return [
        endpoint("GET", "/.well-known/oauth-authorization-server", Exchange.describe_server),
        endpoint("GET", "/.well-known/oauth-protected-resource", Exchange.describe_resource),
        *(
            endpoint("GET", f"/.well-known/oauth-protected-resource/mcp/{app}", Exchange.describe_resource)
            for app in app_names()
        ),
        endpoint("POST", "/oauth/register", Exchange.register),
        endpoint("POST", "/oauth/token", Exchange.issue_tokens),
        endpoint("POST", "/oauth/revoke", Exchange.revoke),
        endpoint("POST", "/oauth/device", Exchange.start_device_flow),
        Route("/api/me", _me, middleware=[Middleware(guard.around)]),
    ]


class Exchange:
    def __init__(self, runtime: Runtime, request: Request) -> None:
        self._runtime = runtime
        self._request = request
        self._issuer: str = request.scope["address"]
        self._peer = network_of(request)
        # The SDK's protocol also has `authorize`, which only its own consent route calls.
        self._provider = cast(Any, Provider(runtime, self._issuer, self._peer))
        self._clients = HashedSecrets(self._provider)

    async def describe_server(self) -> Response:
        ways_to_prove = ["client_secret_post", "client_secret_basic", "none"]
        description = {
            "issuer": self._issuer,
            "authorization_endpoint": f"{self._issuer}/oauth/authorize",
            "token_endpoint": f"{self._issuer}/oauth/token",
            "registration_endpoint": f"{self._issuer}/oauth/register",
            "revocation_endpoint": f"{self._issuer}/oauth/revoke",
            "device_authorization_endpoint": f"{self._issuer}/oauth/device",
            "scopes_supported": app_names(),
            "response_types_supported": ["code"],
            "grant_types_supported": ["authorization_code", "refresh_token", DEVICE_GRANT],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ways_to_prove,
            "revocation_endpoint_auth_methods_supported": ways_to_prove,
            "client_id_metadata_document_supported": True,
            "authorization_response_iss_parameter_supported": True,
        }
        return JSONResponse(description)

    async def describe_resource(self) -> Response:
        path = self._request.url.path.removeprefix("/.well-known/oauth-protected-resource")
        app = path.removeprefix("/mcp/")
        description = {
            "resource": self._issuer + path,
            "resource_name": f"Steward {app.capitalize()}".strip(),
            "authorization_servers": [self._issuer],
            "scopes_supported": [app] if app else app_names(),
            "bearer_methods_supported": ["header"],
        }
        return JSONResponse(description)

    async def register(self) -> Response:
        return await RegistrationHandler(self._provider, ClientRegistrationOptions()).handle(self._request)

    async def revoke(self) -> Response:
        return await RevocationHandler(self._provider, self._clients).handle(self._request)

    async def issue_tokens(self) -> Response:
        form = await self._request.form()
        if form.get("grant_type") != DEVICE_GRANT:
            return cast(Response, await TokenHandler(self._provider, self._clients).handle(self._request))
        if form.get("client_id") != CLIENT_ID:
            return _only_for_the_command()
        try:
            outcome = await self._provider.exchange_device_code(str(form.get("device_code")))
        except TokenError as error:
            return _refusal(error.error, error.error_description)
        if isinstance(outcome, str):
            return _refusal(outcome)
        return JSONResponse(outcome.model_dump(exclude_none=True), headers=_NO_STORE)

    async def start_device_flow(self) -> Response:
        form = await self._request.form()
        if form.get("client_id") != CLIENT_ID:
            return _only_for_the_command()
        name = clients.shown(str(form.get("device_name", ""))) or "a computer"
        device_code, user_code = await self._runtime.write_as_system(
            lambda tx: devices.start(tx, name, self._peer, Scope.of(str(form.get("scope", ""))))
        )
        codes = {
            "device_code": device_code,
            "user_code": user_code,
            "verification_uri": f"{self._issuer}/device",
            "verification_uri_complete": f"{self._issuer}/device?code={user_code}",
            "expires_in": int(devices.LIFE.total_seconds()),
            "interval": devices.POLL_SECONDS,
        }
        return JSONResponse(codes, headers=_NO_STORE)


class HashedSecrets(ClientAuthenticator):
    """The SDK's own would need each client's secret stored in the clear."""

    async def authenticate_request(self, request: Request) -> OAuthClientInformationFull:
        form = await request.form()
        client_id, secret = str(form.get("client_id", "")), str(form.get("client_secret", ""))
        scheme, _, basic = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic":
            with suppress(ValueError):
                client_id, secret = map(unquote, base64.b64decode(basic).decode().split(":", 1))
        client = await self.provider.get_client(client_id)
        if not isinstance(client, clients.Client):
            raise AuthenticationError("This server does not know that client. Register again.")
        if client.secret_digest and not hmac.compare_digest(client.secret_digest, digest_of(secret)):
            raise AuthenticationError("The client's secret is wrong. Register again.")
        return client


async def _me(request: Request) -> Response:
    caller: Caller = request.scope["caller"]
    rights = {"read_only": caller.read_only, "apps": [app for app in app_names() if caller.may_use(app)]}
    who = {"name": caller.name, "admin": caller.admin, "tier": caller.tier}
    return JSONResponse({"success": True, "data": who | rights}, headers=_NO_STORE)


def _only_for_the_command() -> Response:
    return _refusal("invalid_client", f"The device flow takes client_id={CLIENT_ID}.", 401)


def _refusal(code: str, description: str | None = None, status: int = 400) -> Response:
    explained = {"error_description": description} if description else {}
    return JSONResponse({"error": code} | explained, status, _NO_STORE)
