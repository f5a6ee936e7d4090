import json
from dataclasses import replace

import pytest
from sqlalchemy import text

from tests.support.filler import fill, row_counts
from tests.support.oauth import post, status_with


def admin(steward, *words):
    return json.loads(steward.quickly("admin", *words, "--json").stdout)


@pytest.mark.both_databases
def test_a_user_is_added_changed_listed_and_shut_out(steward, site):
    steward.quickly("admin", "add-user", "ola")
    assert "CONFLICT" in steward.quickly("admin", "add-user", "ola").stderr
    assert "VALIDATION" in steward.quickly("admin", "add-user", "o la").stderr
    (token,) = steward.quickly("admin", "token", "ola").stdout.split()
    admin(steward, "set-tier", "ola", "pro")
    admin(steward, "set-limit", "ola", "study.utworz", "30")
    assert status_with(site, token) == 200

    admin(steward, "disable-user", "ola")
    assert "disabled" in replace(site, token=token).post("cellar", "list_wines").json()["error"]["message"]
    ola, owner = admin(steward, "list-users")["users"]
    assert (ola["tier"], ola["disabled"], ola["limits"], owner["disabled"]) == (
        "pro",
        True,
        {"study.utworz": 30},
        False,
    )
    assert "study.utworz 30" in steward.quickly("admin", "list-users").stdout

    admin(steward, "enable-user", "ola")
    admin(steward, "reset-limit", "ola", "study.utworz")
    assert status_with(site, token) == 200
    assert admin(steward, "list-users")["users"][0]["limits"] == {}
    admin(steward, "revoke", "ola")
    assert status_with(site, token) == 401


def test_an_operator_sets_a_users_limit(steward):
    steward.quickly("admin", "set-limit", "owner", "ping.automatic", "0")
    steward.quickly("ping", "queue", "add", "yes", "--any-project")
    assert "RATE_LIMIT_EXCEEDED" in steward.quickly("ping", "ask", "Deploy?").stderr


def test_one_token_is_revoked_and_another_runs_out(steward, site, later):
    lost = admin(steward, "token", "owner", "--label", "Old laptop")["token"]
    brief = admin(steward, "token", "owner", "--days", "1")["token"]
    listed = admin(steward, "list-tokens", "owner")["tokens"]
    admin(
        steward,
        "revoke",
        "owner",
        "--id",
        next(each["id"] for each in listed if each["name"] == "Old laptop"),
    )
    assert "NOT_FOUND" in steward.quickly("admin", "revoke", "owner", "--id", "").stderr
    assert [status_with(site, token) for token in (lost, brief, site.token)] == [401, 200, 200]
    later(hours=25)
    assert [status_with(site, token) for token in (brief, site.token)] == [401, 200]


@pytest.mark.slow
@pytest.mark.both_databases
async def test_a_deleted_user_leaves_no_row(steward, settings, database, stranger):
    await fill(settings, stranger)
    await fill(settings)
    owners = row_counts(database)
    assert steward.run("admin", "delete-user", "stranger", input="n\n").returncode != 0
    assert all(row_counts(database, stranger.id).values())
    assert steward.run("admin", "delete-user", "stranger", "--yes").returncode == 0
    assert not any(row_counts(database, stranger.id).values())
    assert row_counts(database) == owners


def test_the_owner_cannot_be_deleted(steward):
    assert "disable-user" in steward.quickly("admin", "delete-user", "owner").stderr


def test_no_secret_is_stored_as_it_is(steward, site, database):
    steward.quickly("admin", "set-password", "owner", input="correct horse\n")
    session = post(site, "/sign-in", data={"name": "owner", "password": "correct horse"}).cookies
    post(site, "/sign-in", data={"name": "correct horse", "password": "owner"})
    with database.as_system() as tx:
        assert tx.scalar(text("SELECT password_hash FROM users")).startswith("$argon2id$")
        stored = "\n".join(tx.connection.connection.iterdump())
    (cookie,) = (value for name, value in session.items() if "session" in name)
    assert [secret for secret in ("correct horse", site.token, cookie) if secret in stored] == []


def test_a_computer_that_uses_a_server_says_whose_users_these_are(steward, nowhere):
    assert "users on this computer" in steward.but(url=nowhere).quickly("admin", "list-users").stderr
