import pytest

from steward.ping.channels import transport
from tests.ping.ntfy import Phone, running_ntfy
from tests.support.assistant import in_process


@pytest.fixture(scope="session")
def ntfy(tmp_path_factory):
    with running_ntfy(tmp_path_factory.mktemp("ntfy")) as server:
        yield server


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    """On a busy machine, even a server on loopback can be slower than a person is made to wait."""
    monkeypatch.setattr(transport, "SECONDS_OF_PATIENCE", 60)


@pytest.fixture(autouse=True)
def _not_inside_an_agent(monkeypatch):
    for name in ("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
async def agent(settings):
    """An assistant. Its `invoke` plays the person."""
    async with in_process("ping", settings) as assistant:
        yield assistant


@pytest.fixture
async def phone(settings, ntfy):
    async with in_process("ping", settings) as person:
        return Phone(await person.invoke("set_up_phone", server=ntfy.url))
