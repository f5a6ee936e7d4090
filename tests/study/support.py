"""A student's assistant, with or without materials."""

import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from steward.core.errors import StewardError
from tests.study.samples import HEART, KRAZENIE
from tests.support.assistant import in_process


@asynccontextmanager
async def studying(settings, **options):
    async with in_process("study", settings, **options) as assistant:
        await assistant.call("add_material", title="heart", text=HEART, category="anatomy/cardiology")
        await assistant.call("add_material", title="Układ krążenia", text=KRAZENIE, category="fizjologia")
        yield assistant


async def add(assistant, name, content, **arguments):
    added = await assistant.invoke("add_material", files=[{"name": name, "content": content}], **arguments)
    return added["files"][0]


async def imported(assistant, name, content):
    file = {"name": name, "content": content.encode() if isinstance(content, str) else content}
    return await assistant.invoke("import_questions", file=file)


async def failure(awaitable):
    with pytest.raises(StewardError) as raised:
        await awaitable
    return str(raised.value)


def downloaded(model):
    """The folder of a Hugging Face model. A child process fetches it, since tests stay on loopback."""
    script = (
        "import sys, huggingface_hub as hub\n"
        "print(hub.snapshot_download(sys.argv[1], allow_patterns=['*.json', 'model.safetensors']))"
    )
    done = subprocess.run([sys.executable, "-c", script, model], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.strip())
