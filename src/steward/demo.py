"""`steward demo`: sample data in a throwaway folder, with every outside address pointing nowhere."""

import socket
import tempfile
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from steward.apps import build
from steward.core.calls.caller import OWNER, Origin
from steward.core.calls.runtime import running
from steward.core.calls.service import Json, LocalService
from steward.core.manifest import manifests
from steward.core.settings import Settings, all_settings


@contextmanager
def demo_settings() -> Iterator[Settings]:
    with tempfile.TemporaryDirectory(prefix="steward-demo-") as folder, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        offline = ChainMap(*(dict(app.demo_settings(nowhere)) for app in manifests().values()))
        # Not validated, since validating would read the STEWARD_* variables of the real installation.
        yield all_settings().model_construct(home=Path(folder), **offline)


async def fill(settings: Settings) -> None:
    """Each app's `samples` add its data, through its own operations."""
    async with running(settings) as runtime:
        for name, app in manifests().items():
            service = LocalService(build(name), runtime)

            async def call(operation: str, /, service: LocalService = service, **arguments: Any) -> Json:
                return await service.invoke(Origin(OWNER, "cli", 600), operation, arguments)

            if app.samples:
                await app.load(app.samples)(call)
