from contextlib import closing

import pytest
from sqlalchemy import select

from steward.core.storage.database import Database
from tests.support.settings import Settings


@pytest.mark.parametrize("write", [False, True])
def test_the_first_transaction_after_its_connections_died_works(postgres, write):
    with postgres.database() as url, closing(Database(Settings(database_url=url))) as database:
        with database.as_user("owner"), database.as_user("owner"), database.as_user("owner"):
            pass
        name = database.backend.engine.url.database
        postgres.execute(
            f"SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = '{name}'"
        )
        with database.as_user("owner", write=write) as tx:
            assert tx.scalar(select(1)) == 1
