"""The first release's `steward` command, taken from git."""

import io
import subprocess
import sys
import zipfile

import pytest

from tests.support import needs

RELEASE = "62cf026"


def command_in(folder):
    source = subprocess.run(
        ["git", "archive", "--format=zip", RELEASE, "src"], cwd=needs.ROOT, capture_output=True
    )
    if source.returncode:
        pytest.skip(f"This checkout has no commit {RELEASE}.")
    zipfile.ZipFile(io.BytesIO(source.stdout)).extractall(folder)
    command = folder / "src" / "run"
    command.write_text(f"#!{sys.executable}\nfrom steward.cli import main\nmain()\n")
    command.chmod(0o700)
    return command
