"""The four paths against the installed command, by every way in."""

from functools import partial

import pytest

from tests.journeys.paths import own_samples, real_samples, walk_at_the_terminal, walk_over_mcp
from tests.support.assistant import ERAS

SLOW = pytest.mark.slow


def remote(steward, server, tmp_path):
    return steward.but(url=server.url, token=server.token, home=tmp_path / "laptop", database_url=None)


@pytest.mark.parametrize(
    ("era", "real"), [("legacy", False), pytest.param("modern", False, marks=SLOW), ("modern", True)]
)
async def test_over_stdio(steward, tmp_path, era, real):
    await walk_over_mcp(
        partial(steward.mcp, era=era), steward, real_samples() if real else own_samples(tmp_path)
    )


@SLOW
@pytest.mark.parametrize("era", ERAS)
async def test_over_http(steward, tmp_path, era):
    with steward.serve() as server:
        await walk_over_mcp(partial(server.mcp, era=era), steward, own_samples(tmp_path), sends_bytes=True)


@SLOW
@pytest.mark.parametrize(("era", "backend"), [("legacy", "sqlite"), ("modern", "postgresql")])
async def test_over_stdio_through_the_gateway(steward, tmp_path, era, backend):
    with steward.serve() as server:
        laptop = remote(steward, server, tmp_path)
        await walk_over_mcp(partial(laptop.mcp, era=era), laptop, own_samples(tmp_path))
    assert [each.name for each in (tmp_path / "laptop").iterdir()] == ["cache"]


def test_at_the_terminal(steward, tmp_path):
    walk_at_the_terminal(steward, own_samples(tmp_path))


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=SLOW)])
def test_at_the_terminal_through_the_gateway(steward, tmp_path, real):
    samples = real_samples() if real else own_samples(tmp_path)
    with steward.serve() as server:
        walk_at_the_terminal(remote(steward, server, tmp_path), samples)
    assert not (tmp_path / "laptop").exists()
