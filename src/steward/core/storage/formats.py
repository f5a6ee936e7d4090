"""The formats of the database that this release knows: one for each migration."""

from functools import cache
from pathlib import Path

from steward.core.errors import StewardError
from steward.core.i18n.messages import _

MIGRATIONS = Path(__file__).parents[2] / "migrations"
STORED_FORMAT = "SELECT version_num FROM alembic_version"


@cache
def revisions() -> tuple[str, ...]:
    """Oldest first. Read from the file names, since importing Alembic is slow."""
    return tuple(sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py")))


def check_format(stored: object) -> None:
    """Each transaction checks, since assistants keep a server running through an upgrade."""
    if isinstance(stored, str) and stored.isdecimal() and stored > revisions()[-1]:
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            _("A newer Steward has upgraded this data, so this one no longer uses it."),
            _("Restart the assistant or the server."),
        )
