"""The settings of a server that others reach."""

from ipaddress import ip_network
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, SecretStr

from steward.core.settings.types import Words


def _networks(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(str(ip_network(word, strict=False)) for word in words)


class HostingSettings(BaseModel, defer_build=True):
    listen_url: SecretStr | None = Field(
        None, description="A direct PostgreSQL URL for wake-ups, if `database_url` is a transaction pooler."
    )
    database_connections: int = Field(
        7, ge=3, description="A node's connections to PostgreSQL, one of which listens for wake-ups."
    )
    trusted_proxies: Annotated[Words, AfterValidator(_networks)] = Field(
        ("127.0.0.1", "::1"), description="The addresses or networks whose `X-Forwarded-*` headers count."
    )
    requests_per_minute: int = Field(
        30_000, ge=1, description="HTTP requests of one user who is no admin, over all nodes."
    )
    anonymous_requests_per_minute: int = Field(
        1_200, ge=1, description="HTTP requests without a valid token from one address, over all nodes."
    )
    metrics_token: SecretStr | None = Field(None, description="A bearer token that opens only `/metrics`.")
    log_format: Literal["text", "json"] = Field("text", description="`json` writes one object a line.")
