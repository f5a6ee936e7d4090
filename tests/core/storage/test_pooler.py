"""Behind PgBouncer in transaction mode, where each transaction may get another session."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import replace

import psycopg
import pytest
from pydantic import SecretStr
from sqlalchemy import bindparam, select, text

from steward.accounts import people
from steward.core.calls.users import by_name as user_named
from steward.core.storage import preferences
from steward.core.storage.database import Database, prepared
from steward.core.storage.tables import preferences as stored
from tests.support.assistant import in_process
from tests.support.filler import fill
from tests.support.installation import Installation
from tests.support.reader import read_everything
from tests.support.web import web_server

pytestmark = pytest.mark.slow


@pytest.fixture
def pooled(postgres, settings):
    """An empty database, so the migrations go through the pooler too."""
    with postgres.database("template0") as direct, postgres.pooled(direct) as url:
        yield settings.model_copy(update={"database_url": SecretStr(url), "poll_seconds": 0.2})


async def test_every_app_writes_and_reads(pooled):
    await fill(pooled)
    readings = {each["operation"]: each["result"] for each in await read_everything(pooled)}
    assert readings["list_wines"]["wines"][0]["name"] == "Côte-Rôtie"
    assert "spleen" in str(readings["search_materials"])


def test_users_who_share_sessions_see_only_their_own_and_leave_nothing_in_them(pooled):
    steward = Installation(pooled)

    def user(name):
        steward.quickly("admin", "add-user", name)
        return replace(site, token=steward.quickly("admin", "token", name).stdout.strip())

    def stock(name):
        for number in range(10):
            users[name].post("cellar", "add_wine", name=name, vintage=2000 + number).raise_for_status()
        return [wine["name"] for wine in users[name].post("cellar", "list_wines").json()["data"]["wines"]]

    with web_server(None, pooled) as site, ThreadPoolExecutor(4) as pool:
        users = {name: user(name) for name in ("ola", "jan", "ewa", "max")}
        assert list(pool.map(stock, users)) == [[name] * 10 for name in users]
    with psycopg.connect(pooled.database_url.get_secret_value(), autocommit=True) as next_client:
        for _ in range(2):
            left = next_client.execute(
                "SELECT current_user::text, current_setting('steward.owner', true)"
            ).fetchone()
            assert left in (("postgres", ""), ("postgres", None))


@pytest.mark.parametrize(("is_pooled", "plans"), [(False, 1), (True, 0)])
def test_a_look_up_is_prepared_only_on_a_session_of_its_own_and_still_follows_the_user(
    is_pooled, plans, postgres, settings
):
    by_name = prepared(select(stored.c.value).where(stored.c.name == bindparam("name")))
    with (
        postgres.database("template0") as direct,
        postgres.pooled(direct) if is_pooled else nullcontext(direct) as url,
        closing(Database(settings.model_copy(update={"database_url": SecretStr(url)}))) as database,
    ):
        with database.as_system(write=True) as tx:
            people.add(tx, "ola", admin=False, tier="free")
            other = user_named(tx, "ola").id
        with database.as_user("owner", write=True) as tx:
            preferences.put(tx, "wine", "Barolo")
        # After five uses, PostgreSQL keeps one plan for all.
        for user, expected in [("owner", "Barolo")] * 8 + [(other, None)]:
            with database.as_user(user) as tx:
                assert tx.scalar(by_name, {"name": "wine"}) == expected
                kept = tx.scalars(text("SELECT statement FROM pg_prepared_statements"))
        assert sum(each.startswith("SELECT") for each in kept) == plans


async def test_a_waiting_ping_hears_an_answer_from_another_process(pooled):
    async with in_process("ping", pooled) as agent, in_process("ping", pooled) as person:

        async def answer(message):
            (waiting,) = (await person.invoke("inbox"))["pings"]
            await person.invoke("answer", notification_id=waiting["notification_id"], response="Yes")

        result = await agent.call_and_meanwhile(answer, "ping", message="Deploy?")
    assert result["response"] == "Yes"
