"""What the fork server imports once, for all of its children."""

from importlib import import_module

from steward import apps

for module in (
    "alembic.command",
    "pytest",
    "steward.cellar.sheets.reader",
    "steward.core.storage.postgres",
    "tests.support.filler",
):
    import_module(module)
for name in apps.APPS:
    apps.build(name)
