"""Who calls, and by which way in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from steward.core.calls.events import Listener, ignore
from steward.core.calls.paging import PAGE_CHARACTERS
from steward.core.i18n.translation import Reader

Via = Literal["mcp", "cli", "api", "job"]
"""`cli` is a command in this very process. A remote command arrives as `api`."""


@dataclass(frozen=True)
class OwnSettings:
    """What a user has chosen in place of the server's settings."""

    model: str | None = None
    model_base_url: str | None = None
    sealed_key: str | None = None
    currency: str | None = None


@dataclass(frozen=True)
class Caller:
    id: str
    name: str
    admin: bool = False
    tier: str = "free"
    read_only: bool = False
    apps: frozenset[str] | None = None
    """What the token is limited to. Such a token cannot manage the account either."""
    own: OwnSettings = OwnSettings()
    quota_mb: int | None = None
    """If an admin has set one for this user."""

    def may_use(self, app: str) -> bool:
        return self.apps is None or app in self.apps


OWNER = Caller("owner", "owner", admin=True, tier="pro")


@dataclass(frozen=True)
class Origin:
    caller: Caller
    via: Via
    seconds: float
    """How long this caller can be kept waiting."""
    listener: Listener = ignore
    client: str | None = None
    """What an MCP client calls itself."""
    reader: Reader = Reader()  # noqa: RUF009 - it is frozen
    on_commit: Callable[[], object] = lambda: None
    """Told of each write that can no longer be stopped."""

    @property
    def room(self) -> int | None:
        """How many characters of a result this caller takes in. None for all."""
        return PAGE_CHARACTERS if self.via == "mcp" else None

    @property
    def can_write_prose(self) -> bool:
        """Whether this is an assistant, which writes better from the material than our rules do."""
        return self.via == "mcp"
