import pytest

from tests.grocery.shopping.market import market
from tests.support.assistant import in_process


@pytest.fixture
async def cook(settings, load):
    """An assistant whose chosen store is the market."""
    load(market())
    async with in_process("grocery", settings) as assistant:
        await assistant.call("setStore", storeNumber="74")
        yield assistant
