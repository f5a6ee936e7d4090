import shutil

import anyio
import pytest

from steward import demo
from tests.support.settings import Settings


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory, nowhere):
    folder = tmp_path_factory.mktemp("demo")
    anyio.run(demo.fill, Settings(home=folder, embeddings=False, wegmans_url=nowhere, ntfy_url=nowhere))
    return folder


@pytest.fixture
def settings(settings, demo_folder):
    """With the demo's data."""
    shutil.copytree(demo_folder, settings.home, dirs_exist_ok=True)
    return settings
