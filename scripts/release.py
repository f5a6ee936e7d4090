"""What `scripts/release` does once its tools are there."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from uv import find_uv_bin

from steward import __version__
from steward.apps import build
from steward.core.manifest import app_names, manifests

ROOT = Path(__file__).resolve().parents[1]
ICON = ROOT / "src/steward/serving/pages/static/icon-512.png"


def release(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        sys.exit(f"{folder} is not empty. Remove it, or name another folder.")
    uv_build = [find_uv_bin(), "build", "--quiet", "--wheel", "--no-create-gitignore"]
    subprocess.run([*uv_build, "--python", sys.executable, "--out-dir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    for app in app_names():
        pack(app, wheel, folder / f"steward-{app}-{__version__}.mcpb")
    for name in ("install.sh", "install.ps1", "requirements.lock"):
        shutil.copy(ROOT / name, folder)
    lines = [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in sorted(folder.iterdir())
    ]
    (folder / "SHA256SUMS").write_bytes("".join(lines).encode())
    print(*lines, sep="", end="")


def pack(app: str, wheel: Path, bundle: Path) -> None:
    """A bundle holds the wheel. The host's uv installs the libraries, which differ from system to system."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(wheel, folder)
        shutil.copy(ICON, folder / "icon.png")
        shutil.copy(ROOT / "LICENSE", folder)
        (folder / "manifest.json").write_text(json.dumps(manifest(app), indent=2), "utf-8")
        (folder / "pyproject.toml").write_text(project(app, wheel.name), "utf-8")
        start = f'import sys\n\nfrom steward.cli import main\n\nsys.argv[1:] = ["mcp", "{app}"]\nmain()\n'
        (folder / "server.py").write_text(start, "utf-8")
        packer("validate", folder / "manifest.json")
        packer("pack", folder, bundle)


def manifest(app: str) -> dict[str, object]:
    built = build(app)
    return {
        "manifest_version": "0.4",
        "name": f"steward-{app}",
        "display_name": f"Steward {built.title}",
        "version": __version__,
        "description": manifests()[app].summary,
        "author": {"name": "The Steward project"},
        "license": "MIT",
        "icon": "icon.png",
        "server": {
            "type": "uv",
            "entry_point": "server.py",
            "mcp_config": {
                "command": "uv",
                "args": ["run", "--directory", "${__dirname}", "server.py"],
                "env": {"STEWARD_HOME": "${user_config.home}"},
            },
        },
        "user_config": {
            "home": {
                "type": "string",
                "title": "Data folder",
                "description": "Leave it empty to share your data with the steward command.",
                "default": "",
            }
        },
        "tools": [{"name": each.name, "description": each.title} for each in built.operations if each.title],
        "prompts_generated": bool(built.prompts),
        "compatibility": {"platforms": ["darwin", "win32", "linux"]},
    }


def project(app: str, wheel: str) -> str:
    pins = (ROOT / "requirements.lock").read_text("utf-8").splitlines()
    return f"""\
[project]
name = "steward-{app}-bundle"
version = "{__version__}"
requires-python = ">=3.11,<3.15"
dependencies = ["steward-mcp"]

[tool.uv]
package = false
sources = {{ steward-mcp = {{ path = "{wheel}" }} }}
constraint-dependencies = {json.dumps(pins, indent=2)}
"""


def packer(*arguments: object) -> None:
    path = os.pathsep.join([str(ROOT / ".tools/node/bin"), os.environ["PATH"]])
    command = [str(word) for word in (ROOT / ".tools/mcpb/node_modules/.bin/mcpb", *arguments)]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


if __name__ == "__main__":
    release(Path(sys.argv[1]).absolute() if sys.argv[1:] else ROOT / "dist")
