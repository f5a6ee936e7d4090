"""Ping's settings."""

from pydantic import Field

from steward.core.settings import Settings
from steward.core.settings.types import WebAddress


class PingSettings(Settings):
    ntfy_url: WebAddress = Field("https://ntfy.sh", description="The ntfy server that `ping setup` uses.")
    ping_requires_pro: bool = Field(False, description="Whether only users of the `pro` tier may ping.")
