import pytest
from sqlalchemy import exists, func, select

from steward.core.manifest import app_names
from steward.core.storage import preferences
from steward.core.storage.ownership import OwnedTable, across_owners, metadata
from steward.core.storage.tables import limit_overrides as limits
from steward.core.storage.tables import preferences as choices

pytestmark = pytest.mark.both_databases

SYSTEM_TABLES = {
    "users",
    "attempts",
    "oauth_clients",
    "device_requests",
    "signing_salts",
    "request_counts",
    "mcp_sessions",
}


@pytest.fixture(autouse=True)
def _two_users_with_rows(database, stranger):
    for owner, per_hour in (("owner", 1), ("stranger", 2)):
        with database.as_user(owner, write=True) as tx:
            preferences.put(tx, "shared", owner)
            tx.insert(limits, [{"name": name, "per_hour": per_hour} for name in ("shared", owner)])


def everyones(database):
    rows = across_owners(limits)
    with database.as_system() as tx:
        return {tuple(row) for row in tx.all(select(rows))}


def test_every_form_of_query_sees_only_the_callers_rows(database):
    other = limits.alias("other")
    for owner, per_hour in (("owner", 1), ("stranger", 2), ("owner", 1)):
        with database.as_user(owner) as tx:
            for query in (
                select(limits.c.per_hour),
                select(other.c.per_hour),
                select(limits.c.per_hour).join(choices, choices.c.name == limits.c.name),
                select(other.c.per_hour).select_from(limits.outerjoin(other, other.c.name == limits.c.name)),
                select(select(limits).cte().c.per_hour),
                select(select(limits).subquery().c.per_hour),
                select(select(func.sum(limits.c.per_hour) / 2).scalar_subquery()),
                select(limits.c.per_hour).union(select(other.c.per_hour)),
                select(limits.c.per_hour).where(exists().where(choices.c.name == limits.c.name)),
                select(limits.c.per_hour).with_for_update(skip_locked=True),
            ):
                assert set(tx.scalars(query)) == {per_hour}, query


def test_updates_and_deletes_touch_only_the_callers_rows(database):
    with database.as_user("owner", write=True) as tx:
        total = select(func.sum(limits.alias().c.per_hour)).scalar_subquery()
        assert (
            tx.execute(limits.update().where(limits.c.name == "shared").values(per_hour=total + 5)).rowcount
            == 1
        )
        tx.execute(limits.delete().where(limits.c.name != "shared"))
    assert everyones(database) == {
        ("owner", "shared", 7),
        ("stranger", "shared", 2),
        ("stranger", "stranger", 2),
    }


def test_a_system_transaction_owns_nothing(database):
    with database.as_system() as tx:
        assert tx.all(select(limits)) == []


def test_a_failed_transaction_leaves_nothing(database):
    def delete_and_fail():
        with database.as_user("owner", write=True) as tx:
            tx.execute(limits.delete())
            raise KeyError

    with pytest.raises(KeyError):
        delete_and_fail()
    assert len(everyones(database)) == 4


def test_every_table_of_a_user_has_its_owner_in_every_key():
    from steward import apps

    for name in app_names():
        apps.build(name)
    for table in metadata.tables.values():
        if table.name not in SYSTEM_TABLES:
            assert isinstance(table, OwnedTable), table.name
            assert all("owner_id" in key.column_keys for key in table.foreign_key_constraints), table.name
            unique = [index for index in table.indexes if index.unique]
            unique += [key for key in table.constraints if "Unique" in type(key).__name__]
            assert table.name == "tokens" or all("owner_id" in key.columns for key in unique), table.name
