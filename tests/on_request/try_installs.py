"""The kinds of install that take too long for every run. `scripts/try-real` runs this."""

import json
import shlex
import sys
import zipfile

import pytest
from mcp import StdioServerParameters
from uv import find_uv_bin

from tests.support.assistant import connected
from tests.support.frame import Frame
from tests.support.installation import COMMAND
from tests.support.loopback import Reply, serving
from tests.support.needs import ROOT, program
from tests.support.newcomer import Newcomer, build_release, copy_of_checkout

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return build_release(tmp_path_factory.mktemp("release") / "My Downloads")


@pytest.fixture
def user(tmp_path):
    return Newcomer(tmp_path / "Zoë Nowak")


@pytest.fixture
def pwsh(user):
    user.variables |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    return [program("pwsh", "powershell"), "-NoProfile", "-File"]


def follow_the_advice(user, *steward):
    advice = user.run(*steward, "cellar", "list", succeeds=False, STEWARD_DATABASE_URL="postgresql://")
    user.run(*shlex.split(advice.partition("Install it: ")[2]))
    assert user.run(*steward, "extras", "list", "--installed").endswith("postgres\n")


def test_powershell_installs_a_wheel_and_upgrades_from_a_checkout(release, user, pwsh, tmp_path):
    assert "does not match" in user.run(*pwsh, release / "install.ps1", "-Sha256", "0", succeeds=False)
    (user.home / "tools" / "uv").unlink()
    astrals = f'mkdir -p $env:UV_INSTALL_DIR; cp "{find_uv_bin()}" $env:UV_INSTALL_DIR; exit 0'
    with serving(lambda request: Reply(astrals)) as url:
        user.run(*pwsh, release / "install.ps1", "-Extras", "postgres", UV_INSTALLER_URL=url)
    checkout = copy_of_checkout(tmp_path / "my clone")
    with (checkout / "src" / "steward" / "__init__.py").open("a") as package:
        package.write('__version__ = "99.0"\n')
    said = user.run(*pwsh, checkout / "install.ps1")
    assert ("version 99.0" in said, "to your PATH" in said, "error" in said) == (True, True, False)
    assert user.run(user.steward, "extras", "list", "--installed") == "postgres\n"


def test_tab_completes_in_powershell(user, pwsh):
    (script := user.home / "tab.ps1").write_text(
        "steward completion powershell | Out-String | Invoke-Expression\n"
        "(TabExpansion2 'steward install claude-' 23).CompletionMatches.CompletionText\n"
    )
    assert user.run(*pwsh, script, PATH=f"{COMMAND.parent}:/usr/bin:/bin").split() == [
        "claude-desktop",
        "claude-code",
    ]


def test_an_install_that_does_not_start_is_a_failure(user, pwsh, tmp_path):
    checkout = copy_of_checkout(tmp_path / "my clone")
    (checkout / "src" / "steward" / "cli.py").write_text("raise SystemExit('Broken.')\n")
    for installer in ([checkout / "install.sh"], [*pwsh, checkout / "install.ps1"]):
        assert "does not start" in user.run(*installer, succeeds=False)


def test_another_program_of_the_same_name_is_left_alone(user, pwsh):
    user.steward.parent.mkdir(parents=True)
    user.steward.symlink_to("/bin/true")
    for installer in ([ROOT / "install.sh"], [*pwsh, ROOT / "install.ps1"]):
        assert "move it away" in user.run(*installer, succeeds=False)


def test_with_neither_uv_nor_pip_the_script_fetches_uv(user, tmp_path):
    """A stand-in plays Astral's installer."""
    (python := user.home / "tools" / "python3").unlink()
    python.symlink_to("/bin/false")
    (user.home / "tools" / "uv").unlink()
    (user.home / "tools" / "python").symlink_to(sys.executable)
    with serving(lambda request: Reply(f'cp "{find_uv_bin()}" "$UV_INSTALL_DIR"')) as url:
        user.run(copy_of_checkout(tmp_path / "my clone") / "install.sh", UV_INSTALLER_URL=url)
    follow_the_advice(user, user.steward)


@pytest.mark.parametrize("kind", ["pip", "editable", "uvx", "uv is gone"])
def test_the_command_for_a_missing_extra_works(release, user, tmp_path, kind):
    (wheel,), steward = release.glob("*.whl"), [user.home / "env" / "bin" / "steward"]
    if kind == "uvx":
        # Its environment lies in the cache, so the cache must be a scratch one.
        user.variables["UV_CACHE_DIR"] = str(tmp_path / "cache")
        steward = ["uv", "tool", "run", "--quiet", "--from", wheel, "steward"]
        assert "install.sh" in user.run(*steward, "install", "cursor", succeeds=False)
    else:
        source = ["--editable", copy_of_checkout(tmp_path / "clone")] if kind == "editable" else [wheel]
        user.run("uv", "venv", "env", *(["--seed"] if kind == "pip" else []))
        user.run("uv", "pip", "install", "--python", "env", *source)
        if kind == "uv is gone":
            (user.home / "tools" / "uv").unlink()
    follow_the_advice(user, *steward)


async def test_a_bundle_starts_as_its_manifest_says(release, user):
    with zipfile.ZipFile(next(release.glob("steward-cellar-*.mcpb"))) as bundle:
        bundle.extractall(folder := user.home / "Extensions")
    manifest = (folder / "manifest.json").read_text("utf-8")
    filled = json.loads(manifest.replace("${__dirname}", str(folder)).replace("${user_config.home}", ""))
    start = filled["server"]["mcp_config"]
    launch = StdioServerParameters(**start | {"env": user.variables | start["env"]})
    async with connected(launch) as cellar:
        tools = (await cellar.client.list_tools()).tools
        await cellar.call("add_wine", name="Barolo")
    async with connected(launch, views=True) as cellar:
        assert "ui/initialize" in await cellar.read("ui://cellar/any.html")
        assert "Barolo" in (await Frame(cellar, "cellar").open())["html"]
    assert [tool.name for tool in tools] == [tool["name"] for tool in filled["tools"]]
    assert (user.home / ".local" / "share" / "steward" / "steward.db").exists()
    follow_the_advice(user, "uv", "run", "--quiet", "--directory", folder, "steward")
