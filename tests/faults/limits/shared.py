import httpx2

from steward.core.errors import StewardError
from tests.faults.limits.trials import A_BYTE, change_settings, later, megabytes, trial
from tests.faults.values import nested
from tests.study.samples import HEART
from tests.support.assistant import in_process
from tests.support.frame import Frame
from tests.support.model import HANG, scripted_model
from tests.support.web import token_for, web_server


def over_http(call, method, path, content, headers=()):
    settings = call.runtime.settings
    with web_server(None, settings) as site:
        headers = {"Authorization": f"Bearer {token_for(settings, call.user.id)}", **dict(headers)}
        reply = httpx2.request(method, site.url + path, content=content, headers=headers, timeout=120).json()
    if not reply["success"]:
        raise StewardError(reply["error"]["code"], reply["error"]["message"])


@trial("A tool's result", within="never")
async def long_result(call, characters):
    await call("study", "add_material", title="long", text=(HEART * 100)[:characters])
    async with in_process("study", call.runtime.settings) as assistant:
        return not (await assistant.call("get_user_material", filename="long"))["next_pages"]


@trial("One call's wait", within="never")
async def long_wait(call, seconds):
    async with in_process(
        "ping", call.runtime.settings.model_copy(update={"max_wait_seconds": 0.1})
    ) as agent:
        return (await agent.call("ping", message="Deploy?", timeout_seconds=seconds))["status"] != "pending"


@trial("`Steward-Wait`", within="full")
async def wait_header(call, seconds):
    over_http(call, "POST", "/api/cellar", '{"tool": "list_wines"}', {"Steward-Wait": str(seconds)})


@trial("An upload over HTTP", step=A_BYTE, within="full")
async def upload(call, size):
    call.user = call.stranger
    over_http(call, "PUT", "/api/study/add_material?name=a.txt", b"Notes".ljust(megabytes(size), b" "))


@trial("An admin's upload, or a local file", step=A_BYTE, within="never")
async def local_file(call, size):
    path = call.runtime.settings.home / "large.txt"
    with path.open("wb") as file:
        file.truncate(megabytes(size))
    await call.on_this_machine("study", "add_material", path=str(path))


@trial("Nesting in an argument")
async def nesting(call, levels):
    # No schema goes so deep, so the call fails in any case. The trial is which refusal it gets.
    try:
        await call("cellar", "add_wines", wines=nested(levels))
    except StewardError as error:
        if "nested too deeply" in error.message:
            raise


@trial("A `request_id`'s memory", step=0.01)
async def repeated_request(call, days):
    await call("cellar", "add_wine", name="Barolo", request_id="once")
    later(days=days, minutes=-10)
    await call("cellar", "add_wine", name="Chablis", request_id="another")
    return (await call("cellar", "add_wine", name="Barolo", request_id="once"))["quantity"] == 1


@trial("One request to a model", within="never")
async def slow_model(call, seconds):
    await call("study", "add_material", title="heart", text=HEART)
    with scripted_model(call.runtime.settings, HANG) as model:
        call.runtime.settings = model.settings
        change_settings(call, model_timeout_seconds=0.2)
        await call("study", "tlumacz", context="@heart")


@trial("The files of a form in a chat", step=A_BYTE, within="full")
async def file_in_a_view(call, size):
    chosen = {"files": ("a.txt", b"Notes".ljust(megabytes(size)))}
    async with in_process("study", call.runtime.settings, views=True) as assistant:
        if error := (await Frame(assistant, "study").post("/study/materials/upload", chosen)).get("error"):
            raise StewardError(error["code"], error["message"])
