import unicodedata

import pytest

from steward.core.calls import jobs
from steward.core.storage.tables import jobs as job_rows
from tests.study.samples import HEART, pdf
from tests.study.support import add, failure
from tests.support.assistant import in_process


async def files_found(assistant, query, **arguments):
    return [
        each["file"]
        for each in (await assistant.call("search_materials", query=query, **arguments))["passages"]
    ]


async def test_a_folder_is_reported_file_by_file_with_subfolders_as_categories(empty, tmp_path):
    for name, content in {
        "a.txt": "Aorta",
        "anatomy/b.md": "Bile",
        "anatomy/head/c.txt": "Cornea",
        "d.docx": "x",
    }.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(content)
    added = await empty.call("add_material", path=str(tmp_path / "in"))
    assert [(each["file"], each["category"], each["status"]) for each in added["files"]] == [
        ("a.txt", "general", "added"),
        ("d.docx", "general", "refused"),
        ("b.md", "anatomy", "added"),
        ("c.txt", "anatomy/head", "added"),
    ]
    assert (await empty.call("list_materials", category="anatomy"))["total"] == 2
    assert await files_found(empty, "cornea aorta", files=["head"]) == ["c.txt"]


@pytest.mark.both_databases
async def test_adding_again_changes_nothing_and_a_new_version_keeps_cards_and_reviews(desk):
    card = (await desk.call("flashcards", context="@heart"))["flashcards"][0]
    await desk.call("review_card", id=card["id"], rating="again")
    before = await desk.call("list_materials")
    again = await add(desk, "heart.md", HEART.encode("utf-16"), category="anatomy/cardiology")
    assert again["status"] == "unchanged"
    assert await desk.call("list_materials") == before
    due, weak = await desk.call("due_cards"), await desk.call("weak_topics")

    new = await add(desk, "heart.md", b"The pericardium surrounds it.", category="anatomy/cardiology")
    assert new["status"] == "replaced"
    assert await files_found(desk, "pericardium") == ["heart.md"]
    assert await files_found(desk, "tricuspid") == []
    for place in (*(card["source"] for card in due["cards"]), *weak["topics"]):
        place["gone"] = "quote"
    assert (await desk.call("due_cards"), await desk.call("weak_topics")) == (due, weak)


async def test_a_refused_version_leaves_the_old_one(empty):
    await add(empty, "a.pdf", pdf([["The spleen filters blood."]]))
    await failure(add(empty, "a.pdf", b"%PDF-1.4 cut short"))
    assert await files_found(empty, "spleen") == ["a.pdf"]


async def test_one_name_in_two_categories_is_told_apart(desk):
    await desk.call("add_material", title="heart", text="A tricuspid murmur.", category="clinic")
    assert "clinic/heart.md" in await desk.refused("get_user_material", filename="heart.md")
    assert set(await files_found(desk, "tricuspid")) == {"clinic/heart.md", "anatomy/cardiology/heart.md"}
    await desk.call("delete_material", filename="clinic/heart.md")
    assert await files_found(desk, "tricuspid") == ["heart.md"]


async def test_a_name_from_macos_is_the_same_name(empty):
    await add(empty, "żółć.txt", b"Bile")
    assert (await add(empty, unicodedata.normalize("NFD", "żółć.txt"), b"Bile"))["status"] == "unchanged"


@pytest.mark.both_databases
async def test_another_user_sees_nothing(desk, settings, stranger):
    made = await desk.call("utworz_test", context="@heart")
    assert await files_found(desk, "mitral")
    async with in_process("study", settings, caller=stranger) as other:
        await other.call("add_material", title="mine", text="Spleen")
        assert await files_found(other, "mitral") == []
        assert (await other.refused("get_user_material", filename="heart.md")).startswith("NOT_FOUND")
        assert (await other.refused("get_user_material", filename="heart.md", userId="owner")).startswith(
            "FORBIDDEN"
        )
        assert (await other.refused("get_result", id=made["id"])).startswith("NOT_FOUND")
        assert "Spleen" in (await other.call("get_user_material", filename="mine", userId="stranger"))["text"]


async def test_the_upload_limit_is_lower_for_a_hosted_user(settings, stranger):
    small = settings.model_copy(update={"upload_limit_mb": 1})
    content = b"Bile." + b" " * 1_000_000
    async with in_process("study", small, caller=stranger) as user, in_process("study", small) as admin:
        assert (await failure(add(user, "a.txt", content))).startswith("TOO_LARGE")
        assert (await add(admin, "a.txt", content))["status"] == "added"


@pytest.mark.both_databases
async def test_what_outlasts_the_call_is_read_in_the_background(empty, database):
    assert (await add(empty, "a.pdf", pdf([["The spleen filters blood."]]), seconds=0))["status"] in (
        "reading",
        "added",
    )
    with database.as_user("owner") as tx:
        (job,) = tx.all(job_rows.select())
    with empty.service.runtime.wakeups.watch(f"owner/{jobs.topic_of(job.id)}") as watch:
        while (await empty.invoke("list_materials"))["unread"]:
            await watch.changed(60)
    assert await files_found(empty, "spleen") == ["a.pdf"]


@pytest.mark.parametrize(
    ("pages", "message"), [("0", "names no pages"), ("7-3", "names no pages"), ("9", "has 1 page")]
)
async def test_wrong_pages_are_explained(desk, pages, message):
    assert message in await desk.refused("get_user_material", filename="heart", pages=pages)


async def test_all_of_a_long_text_is_indexed_and_one_read_is_bounded(empty):
    await add(empty, "long.txt", ("Zwykłe zdanie bez znaczenia. " * 5000 + "Śledziona.").encode())
    assert await files_found(empty, "sledziona") == ["long.txt"]
    reading = await empty.invoke("get_user_material", filename="long.txt")
    assert 40_000 < len(reading["text"].encode()) <= 50_000
    assert reading["next_pages"]
