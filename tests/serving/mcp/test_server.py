import os

import pytest
from mcp import MCPError, types

from tests.support.assistant import ERAS, in_process
from tests.support.notes import NOTES


@pytest.fixture(params=ERAS)
async def notes(request, settings):
    async with in_process(NOTES, settings, era=request.param) as assistant:
        await assistant.call("append", name="żółw", text="slow ")
        yield assistant


async def test_an_operation_that_is_no_tool_cannot_be_called_as_one(notes):
    assert (await notes.refused("names", prefix="")).startswith("NOT_FOUND")
    assert "Did you mean append?" in await notes.refused("apend")


async def test_a_long_result_says_that_it_was_cut(notes):
    result = await notes.call("read", name="żółw", times=100_000)
    assert result["text"].startswith("slow slow")
    assert "text was cut" in result["cut"]


async def test_a_resource_is_its_operations_result(notes):
    assert (await notes.read("notes://note/%C5%BC%C3%B3%C5%82w?times=2"))["text"] == "slow slow "


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("notes://note/none", "NOT_FOUND"),
        ("notes://elsewhere", "NOT_FOUND"),
        ("notes://note/a?times=x", "VALIDATION_ERROR: times"),
        ("notes://note/a?tims=2", "no variable 'tims'"),
    ],
)
async def test_a_bad_uri_is_an_invalid_parameter(notes, uri, message):
    with pytest.raises(MCPError, match=message) as caught:
        await notes.read(uri)
    assert caught.value.code == types.INVALID_PARAMS


async def test_a_prompt_has_its_operations_arguments_and_completes_them(notes):
    (prompt,) = (await notes.client.list_prompts()).prompts
    assert [(each.name, each.required) for each in prompt.arguments] == [("name", True), ("times", False)]
    filled = await notes.client.get_prompt("recite", {"name": "żółw", "times": ""})
    assert filled.messages[0].content.text == "slow "
    offer = await notes.client.complete(types.PromptReference(name="recite"), {"name": "name", "value": "ż"})
    assert offer.completion.values == ["żółw"]


async def test_a_folder_is_read_file_by_file(notes, tmp_path):
    folder = tmp_path / "term"
    (folder / "heart" / ".git").mkdir(parents=True)
    (folder / "heart" / ".git" / "config").write_text("hidden")
    (folder / "heart" / "valves.md").write_text("four")
    os.mkfifo(folder / "pipe")
    pipe, valves = (await notes.call("measure", path=str(folder)))["value"]
    assert valves == ["heart", "valves.md", 4, None]
    assert "not an ordinary file" in pipe[3]


@pytest.mark.parametrize(
    ("path", "code"), [("~nobody-here", "NOT_FOUND"), ("x" * 5000, "VALID"), (7, "VALID")]
)
async def test_a_bad_path_is_explained(notes, path, code):
    assert (await notes.refused("measure", path=path)).startswith(code)


async def test_a_remote_caller_sends_bytes_and_never_a_path(settings):
    async with in_process(NOTES, settings, local=False) as notes:
        assert "cannot open your files" in await notes.refused("measure", path=__file__)
        sent = await notes.call("measure", files=[{"name": "a", "content": "+/+/"}])
        assert sent["value"] == [["", "a", 3, None]]
        assert "base64" in await notes.refused("measure", files=[{"name": "a", "content": "plain text!"}])
