"""A hosted user takes their data along, and ends their account, with no operator."""

from dataclasses import replace

import pytest

from tests.support.browser import signed_in
from tests.support.web import token_for

pytestmark = pytest.mark.both_databases


@pytest.fixture
def theirs(site, settings, stranger):
    site.post("cellar", "add_wine", name="The owner's Barolo")
    theirs = replace(site, token=token_for(settings, stranger.id))
    theirs.post("cellar", "add_wine", name="Chablis")
    return theirs


def names(site):
    return [wine["name"] for wine in site.post("cellar", "list_wines").json()["data"]["wines"]]


def test_the_download_restores_and_holds_only_their_own(theirs, site, steward, tmp_path):
    with signed_in(theirs) as http:
        (tmp_path / "mine.zip").write_bytes(http.get("/settings/backup").content)
    assert steward.quickly("restore", tmp_path / "mine.zip", "--replace").exit_code == 0
    assert names(site) == ["Chablis"]


@pytest.mark.parametrize("rights", [{"read_only": True}, {"apps": ["cellar"]}])
def test_a_limited_sign_in_can_do_neither(site, settings, stranger, rights):
    with signed_in(replace(site, token=token_for(settings, stranger.id, **rights))) as http:
        assert http.get("/settings/backup").status_code == 403
        assert http.send_form("/settings/delete", name="stranger").status_code == 403


def test_deleting_takes_the_name_and_password_and_leaves_no_copy(theirs, site, steward, settings, tmp_path):
    steward.quickly("backup", tmp_path / "b.zip", "--user", "stranger")
    steward.quickly("restore", tmp_path / "b.zip", "--user", "stranger", "--replace")
    steward.quickly("admin", "set-password", "stranger", input="a long and quiet evening\n")
    assert list(settings.data_folder.glob("before-restore-*"))
    with signed_in(theirs) as http:
        assert http.send_form("/settings/delete", name="owner", current="a long and quiet evening").is_error
        assert http.send_form("/settings/delete", name="stranger", current="a guess").is_error
        assert names(theirs) == ["Chablis"]
        last = http.send_form("/settings/delete", name="Stranger", current="a long and quiet evening")
    assert "The account is deleted." in last.text
    assert theirs.post("cellar", "list_wines").status_code == 401
    assert names(site) == ["The owner's Barolo"]
    assert not list(settings.data_folder.glob("before-restore-*"))
