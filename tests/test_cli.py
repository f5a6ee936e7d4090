import json
import re
import subprocess
import sys

import pytest

from steward.core.manifest import app_names
from tests.docs.references import contexts


def test_every_command_has_help_with_an_example(steward):
    for context in contexts():
        words = context.command_path.split()[1:]
        assert re.search(r"Example: .*steward", steward.quickly(*words, "--help").stdout), words


def test_wrong_usage_exits_2_and_an_error_exits_1(steward):
    assert steward.quickly("mcp", "garage").exit_code == 2
    failed = steward.quickly("admin", "token", "nobody")
    assert (failed.exit_code, failed.stdout) == (1, "")
    assert "add-user" in failed.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_variable_beats_the_config_file_which_beats_the_default(steward, encoding):
    def currency(installation, wine):
        return json.loads(installation.quickly("cellar", "add", wine, "--price", "9", "--json").stdout)[
            "currency"
        ]

    (steward.settings.home / "config.toml").write_text(
        '# Zürich\r\ncurrency = "EUR"\r\n', encoding=encoding, newline=""
    )
    assert currency(steward, "Barolo") == "EUR"
    assert currency(steward.but(currency="PLN"), "Rioja") == "PLN"


@pytest.mark.parametrize(
    ("config", "message"),
    [("curency = 1", "Did you mean currency?"), ("currency =", "Cannot read"), ('url = "x"', "STEWARD_URL")],
)
def test_a_wrong_setting_is_named(steward, config, message):
    (steward.settings.home / "config.toml").write_text(config)
    assert message in steward.quickly("ping", "status").stderr


@pytest.mark.parametrize("app", app_names())
def test_a_server_imports_no_other_app_and_nothing_heavy(steward, app):
    script = (
        "import anyio, sys\n"
        "from steward import apps\n"
        "from steward.core.settings import load_settings\n"
        "async def start():\n"
        f"    async with apps.connect({app!r}, load_settings()) as service:\n"
        "        await service.runtime.read_as_system(print)\n"
        "anyio.run(start)\n"
        "print(*sys.modules)"
    )
    loaded = set(
        subprocess.check_output([sys.executable, "-c", script], env=steward.environment, text=True).split()
    )
    # Of the other apps it reads the manifest and the settings, and no more.
    prefixes = tuple(f"steward.{other}." for other in app_names() if other != app)
    others = {name for name in loaded if name.startswith(prefixes) and not name.endswith(".settings")}
    assert not loaded & {
        *others,
        "alembic",
        "babel",
        "chardet",
        "numpy",
        "openpyxl",
        "pypdfium2",
        "pydantic_ai",
        "psycopg",
        "rich",
    }


async def test_a_read_only_server_offers_only_reads(steward):
    async with steward.mcp("cellar", "--read-only") as cellar:
        tools = (await cellar.client.list_tools()).tools
        assert "list_wines" in [tool.name for tool in tools]
        assert all(tool.annotations.read_only_hint for tool in tools)
        assert (await cellar.refused("add_wine", name="Barolo")).startswith("FORBIDDEN")


def test_a_server_ends_in_good_order_at_sigterm(steward):
    with steward.start("mcp", "ping") as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        assert (server.wait(), server.stdout.read(), server.stderr.read()) == (0, "", "")


def test_an_export_cannot_steer_a_terminal(steward):
    steward.quickly("cellar", "add", "Barolo \x1b]0;owned\x07 \x9b2J")
    exported = steward.quickly("cellar", "export").stdout_bytes.decode()
    assert "Barolo \ufffd]0;owned\ufffd \ufffd2J" in exported
    assert exported.endswith("\r\n")
