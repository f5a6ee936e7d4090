"""`steward demo`: sample data in a throwaway folder, with every outside address pointing nowhere."""

import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from steward.apps import APPS, build
from steward.core.calls.caller import OWNER, Origin
from steward.core.calls.runtime import running
from steward.core.calls.service import Json, LocalService
from steward.core.settings import Settings


@contextmanager
def demo_settings() -> Iterator[Settings]:
    with tempfile.TemporaryDirectory(prefix="steward-demo-") as folder, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        # Not validated, since validating would read the STEWARD_* variables of the real installation.
        yield Settings.model_construct(
            home=Path(folder), embeddings=False, wegmans_url=nowhere, algolia_url=nowhere, ntfy_url=nowhere
        )


async def fill(settings: Settings) -> None:
    """Each app's `samples.fill` adds its data, through its own operations."""
    async with running(settings) as runtime:
        for name in APPS:
            service = LocalService(build(name), runtime)

            async def call(operation: str, /, service: LocalService = service, **arguments: Any) -> Json:
                return await service.invoke(Origin(OWNER, "cli", 600), operation, arguments)

            await import_module(f"steward.{name}.samples").fill(call)
