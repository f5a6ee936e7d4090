"""What the fork server imports once, for all of its children."""

from importlib import import_module

from steward import apps
from steward.core.manifest import app_names

for module in (
    "alembic.command",
    "pytest",
    "steward.cellar.sheets.importing",
    "steward.core.storage.postgres",
    "tests.support.filler",
):
    import_module(module)
for name in app_names():
    apps.build(name)
