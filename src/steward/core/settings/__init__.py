"""Settings: `STEWARD_*` variables first, then `config.toml`, then the defaults."""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from steward.core import folders
from steward.core.decoding import decode, with_plain_line_ends
from steward.core.disk import read_bytes
from steward.core.errors import StewardError, did_you_mean
from steward.core.manifest import manifests
from steward.core.settings.accounts import AccountSettings
from steward.core.settings.hosting import HostingSettings
from steward.core.settings.types import WebAddress

S = TypeVar("S", bound="Settings")


class Settings(AccountSettings, HostingSettings, BaseSettings):
    """What all apps share. Each app adds its own in a subclass, and a process has `all_settings`."""

    model_config = SettingsConfigDict(
        env_prefix="STEWARD_", env_ignore_empty=True, frozen=True, defer_build=True
    )

    home: Path | None = Field(None, description="One folder for data, config and cache.")
    database_url: SecretStr | None = Field(
        None, description="A PostgreSQL URL. Without it, data is in SQLite."
    )
    url: WebAddress | None = Field(
        None, description="A Steward server that does the work and holds the data."
    )
    token: SecretStr | None = Field(None, description="The bearer token for that server.")
    public_url: WebAddress | None = Field(None, description="Where `serve` is reached from outside.")
    max_wait_seconds: float = Field(50, gt=0, le=3600, description="The longest that one tool call blocks.")
    poll_seconds: float = Field(5, gt=0, description="How often a waiting call looks without being woken.")
    lease_seconds: float = Field(30, gt=0, description="How long a killed process keeps its background work.")
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = Field(
        "INFO", description="What goes to stderr."
    )
    allow_private_addresses: bool = Field(
        False, description="Whether addresses given by users who are not admins may be private ones."
    )
    currency: str = Field("CHF", pattern="^[A-Z]{3}$", description="The currency of a price that names none.")
    upload_limit_mb: int = Field(10, ge=1, description="The largest material that a hosted user may add.")
    admin_upload_limit_mb: int = Field(200, ge=1, description="The largest material that an admin may add.")
    quota_mb: int = Field(2000, ge=1, description="How much a user who is no admin may store.")

    model: str | None = Field(
        None, description="The language model, as `google:NAME`, `anthropic:NAME` or `openai:NAME`."
    )
    model_base_url: WebAddress | None = Field(
        None, description="The model's address, for Ollama or llama.cpp."
    )
    model_api_key: SecretStr | None = Field(
        None, description="The model's key, if not in its usual variable."
    )
    model_timeout_seconds: float = Field(30, gt=0, description="The limit on one request to the model.")
    model_context_tokens: int | None = Field(
        None, ge=512, description="The model's context. Unset: 4,096 with a base URL, else 128,000."
    )

    _has_own_model: bool = False
    _config_file: Path | None = None

    def of(self, app_settings: type[S]) -> S:
        """The same settings, typed as one app's."""
        assert isinstance(self, app_settings)
        return self

    @property
    def config_file(self) -> Path:
        """The file that was read, which stays where it is when it names another `home`."""
        return self._config_file or folders.config_file(self.home)

    @property
    def has_own_model(self) -> bool:
        """Whether the model is one user's, and not the server's."""
        return self._has_own_model

    @property
    def is_hosted(self) -> bool:
        """Whether this may be one node of several, whose `config.toml` the others do not read."""
        return bool(self.database_url and self.public_url)

    def with_own_model(
        self, model: str, base_url: str | None, key: SecretStr | None, *, trusted: bool
    ) -> "Settings":
        chosen = {
            "model": model,
            "model_base_url": base_url,
            "model_api_key": key,
            "model_context_tokens": None,
        }
        own = self.model_copy(
            update=chosen | {"allow_private_addresses": self.allow_private_addresses or trusted}
        )
        own._has_own_model = True
        return own

    @property
    def data_folder(self) -> Path:
        return folders.data_folder(self.home)

    @property
    def cache_folder(self) -> Path:
        return folders.cache_folder(self.home)


@cache
def all_settings() -> type[Settings]:
    own = [app.load(app.settings) for app in manifests().values() if app.settings]
    return type("AllSettings", (*own, Settings), {"__module__": __name__})


def config_text(path: Path) -> str:
    return with_plain_line_ends(decode(content).text) if (content := read_bytes(path)) else ""


def load_settings(**overrides: Any) -> Settings:
    """Read the settings. `overrides`, from a command's flags, win over everything."""
    path = folders.config_file(os.environ.get("STEWARD_HOME"))
    try:
        settings = all_settings()(**_read_config(path) | EnvSettingsSource(all_settings())() | overrides)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        raise StewardError(
            "VALIDATION_ERROR",
            f"The setting {name} is wrong: {problem['msg'].removesuffix('.')}.",
            f"Correct STEWARD_{name.upper()} or {path}.",
        ) from None
    settings._config_file = path
    return settings


def _read_config(path: Path) -> dict[str, Any]:
    try:
        config = tomllib.loads(config_text(path))
    except (OSError, ValueError, StewardError) as error:
        raise StewardError(
            "VALIDATION_ERROR", f"Cannot read {path}: {error}.", "Correct or remove it."
        ) from None
    for name in config.keys() - all_settings().model_fields.keys():
        hint = did_you_mean(name, all_settings().model_fields)
        raise StewardError("VALIDATION_ERROR", f"{path} has an unknown setting, {name}.", hint)
    return config
