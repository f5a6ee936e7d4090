"""Changing `config.toml`, with its other lines and comments kept."""

from collections.abc import Mapping
from typing import Any

from steward.core.disk import write_text
from steward.core.errors import StewardError
from steward.core.settings import Settings, config_file, config_text


def save(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Store the changes, where None means the default, and return the settings as they now are."""
    import tomlkit

    path = config_file(settings.home)
    try:
        document = tomlkit.parse(config_text(path))
        for name, value in changes.items():
            if value is None:
                document.pop(name, None)
            else:
                document[name] = value
        write_text(path, tomlkit.dumps(document))
        # It may hold the model's key now.
        path.chmod(0o600)
    except (OSError, ValueError) as error:
        raise StewardError(
            "SERVICE_UNAVAILABLE", f"Cannot change {path}: {error}. Correct it by hand."
        ) from None
    checked = Settings(**changes)
    return settings.model_copy(update={name: getattr(checked, name) for name in changes})
