"""Changing `config.toml`, with its other lines and comments kept."""

from collections.abc import Mapping
from typing import Any

from steward.core.disk import write_text
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.settings import Settings, all_settings, config_text


def save(settings: Settings, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Store the changes, where None means the default, and return them as the settings hold them."""
    import tomlkit

    path = settings.config_file
    try:
        document = tomlkit.parse(config_text(path))
        for name, value in changes.items():
            if value is None:
                document.pop(name, None)
            else:
                document[name] = value
        # It may hold the model's key now.
        write_text(path, tomlkit.dumps(document), private=True)
    except (OSError, ValueError) as error:
        cause = _("Cannot change {path}: {reason}.", path=path, reason=error)
        raise StewardError("SERVICE_UNAVAILABLE", cause, _("Correct it by hand.")) from None
    checked = all_settings()(**changes)
    return {name: getattr(checked, name) for name in changes}
