"""A hosted user takes their data along, and ends their account, with no operator."""

import re
from dataclasses import replace

import httpx2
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


def test_the_quota_refuses_growth_but_never_tidying_up(theirs, steward):
    def add(title):
        return theirs.post("study", "add_material", title=title, text=f"{title} makes bile. " * 15_000)

    steward.quickly("admin", "set-quota", "stranger", 1)
    assert add("Liver").is_success
    assert "past your storage of 1 MB" in add("Gland").json()["error"]["message"]
    assert [each["file"] for each in theirs.post("study", "list_materials").json()["data"]["materials"]] == [
        "Liver.md"
    ]
    with signed_in(theirs) as http:
        assert re.search(r"You store 0\.[6-9] MB of the 1 MB", http.get("/settings").text)
    assert re.search(r"stranger .* 0\.[6-9] MB of 1", steward.quickly("admin", "list-users").stdout)
    assert theirs.post("study", "delete_material", filename="Liver.md").is_success
    assert add("Gland").is_success
    steward.quickly("admin", "set-quota", "stranger")
    assert add("Liver").is_success


@pytest.mark.both_databases
def test_an_import_counts_towards_the_quota(theirs, steward):
    steward.quickly("admin", "set-quota", "stranger", 1)
    sheet = "Name,Notes\n" + "".join(f"Barolo {number}x,{'Tar and roses. ' * 300}\n" for number in range(300))
    address = f"{theirs.url}/api/cellar/import_wines?name=wines.csv"
    assert "past your storage" in httpx2.put(address, content=sheet, headers=theirs.headers, timeout=120).text


def test_small_writes_do_not_add_up_past_the_quota(theirs, steward):
    steward.quickly("admin", "set-quota", "stranger", 1)
    with httpx2.Client(base_url=theirs.url, headers=theirs.headers) as http:
        ask = {"tool": "ping", "args": {"message": "?" * 3_500, "wait": False}}
        refused_at = next(number for number in range(400) if http.post("/api/ping", json=ask).is_error)
    assert 280 < refused_at < 320
