"""Each command's example, and each `steward` line in the docs' code blocks, is run on the demo's data."""

import json
import re
import shlex
import shutil
from contextlib import contextmanager

import anyio
import click
import pytest

from steward import demo
from steward.cli import steward as root
from steward.core.storage.database import Database
from steward.ping.storage import devices
from steward.study.samples import HEART
from tests.docs.references import contexts, example_of
from tests.grocery.records import as_lines, small_store
from tests.grocery.stand_in import standing_in
from tests.study.samples import bank, pdf
from tests.support.installation import Installation
from tests.support.loopback import Reply, serving
from tests.support.needs import ROOT
from tests.support.settings import Settings

pytestmark = pytest.mark.slow

# These run until they are stopped, wait for a person, or need a server or a registry. Here their words are
# parsed, and each has tests of its own that run it.
ONLY_PARSED = (
    *("mcp", "serve", "demo", "ping watch", "ping test", "ping setup --server", "study embed"),
    *("service install", "service uninstall", "extras add", "auth"),
)
TYPED = {"import": "y\n", "delete-user": "y\n", "set-password": "a long and quiet evening\n" * 2}
CYCLE = HEART[HEART.index("The cardiac cycle") : HEART.index("## Heart sounds")].splitlines()
FILES = {
    "My Cellar.csv": b"Name,Vintage,Quantity\nBarolo,2015,2\nChablis,2021,3\n",
    "mine.csv": b"Name,Code,Still here\nChablis,7,3\n",
    "hits.jsonl": as_lines(small_store("108")),
    "anatomy.pdf": pdf([[f"Page {page}. {HEART.splitlines()[6]}", *CYCLE] for page in range(8)]),
    "past-papers.json": json.dumps(bank({"Which valve is on the left?": ["*mitral", "tricuspid"]})).encode(),
    "notes/anatomy/heart.md": HEART.encode(),
    "lectures/valves.md": HEART.encode(),
}


def commands_in(script):
    """The arguments of each `steward` command, without the shell's own signs."""
    lexer = shlex.shlex(script.replace("\\\n", " "), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    command = []
    for word in [*lexer, "\n"]:
        if word.strip("();<>|&\n") or not word:
            command.append(word)
            continue
        if command[:1] == ["steward"]:
            yield command[1:]
        command = []


def scripts():
    found = {example_of(context.command): context.command_path for context in contexts()}
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]):
        blocks = re.findall(r"```(sh|console)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
        for number, (kind, block) in enumerate(blocks, 1):
            if kind == "console":
                block = "\n".join(re.findall(r"^\$ (.*)", block, re.MULTILINE))
            found[re.sub(r"(^|\s)# .*", "", block)] = f"{page.name} {number}"
    return [pytest.param(script, id=name) for script, name in found.items() if any(commands_in(script))]


def parse(words):
    command, context = root, None
    while True:
        context = command.make_context(command.name, list(words), context)
        if not (isinstance(command, click.Group) and (rest := [*context._protected_args, *context.args])):
            return
        _, command, words = command.resolve_command(context, rest)


@contextmanager
def outside_services():
    with (
        standing_in() as wegmans,
        serving(lambda request: Reply("" if request.method == "GET" else {})) as ntfy,
    ):
        wegmans.stock([hit for store in ("74", "108") for hit in small_store(store)])
        yield {"wegmans_url": wegmans.url, "algolia_url": wegmans.url, "ntfy_url": ntfy}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A reader's folder, with their data in `data`, and real ids for the examples' made-up ones."""
    folder = tmp_path_factory.mktemp("reader")
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    with outside_services() as addresses:
        reader = Installation(Settings(home=folder / "data", embeddings=False, **addresses))
        anyio.run(demo.fill, reader.settings)
        for line in (
            "cellar add Barolo --vintage 2015 --quantity 2",
            "cellar add Barolo --vintage 2015 --status on_order",
            "cellar add Margaux --vintage 2019 --quantity 2",
            "grocery use 74",
            "ping queue add yes --match Deploy? --any-project",
        ):
            assert reader.quickly(*line.split()).exit_code == 0
        reader.quickly("study", "add", folder / "anatomy.pdf")
        reader.quickly("study", "plan", "in 10 days")
        reader.quickly("grocery", "load", "108", folder / "hits.jsonl")
        reader.quickly("backup", folder / "saved.zip")
        yield folder, reader, made_up_ids(reader)


def made_up_ids(reader):
    def first(line, field):
        return re.search(rf'"{field}": "([^"]+)"', reader.quickly(*line.split(), "--json").stdout)[1]

    database = Database(reader.settings)
    with database.as_user("owner", write=True) as tx:
        topics = {"topic": "questions", "reply_topic": "replies"}
        device = devices.add(tx, "ntfy", "phone", reader.settings.ntfy_url, topics).id
    database.close()
    question = first("ping inbox", "notification_id")
    return {
        "ping answer": question,
        "ping dismiss": question,
        "ping attachment": question,
        "ping devices remove": device,
        "ping queue remove": first("ping queue list", "id"),
        "study card": first("study review", "id"),
    }


@pytest.mark.parametrize("script", scripts())
def test_an_example_runs(world, home, monkeypatch, script):
    folder, reader, ids = world
    monkeypatch.chdir(
        shutil.copytree(folder, home, dirs_exist_ok=True, ignore=shutil.ignore_patterns("doorbells"))
    )
    monkeypatch.setattr("steward.installation.doctor.checks.EXTRAS", {})
    (home / ".cursor").mkdir()
    reader = reader.but(home=home / "data")
    if " ola" in script and "add-user ola" not in script:
        reader.quickly("admin", "add-user", "ola")
    for words in commands_in(script):
        words = [word.replace("~/", f"{home}/") for word in words]
        line = " ".join(words)
        if words[:1] == ["restore"] and not (home / words[1]).exists():
            shutil.copy(home / "saved.zip", words[1])
        if (line.startswith(ONLY_PARSED) and "--print" not in words) or "--help" in words:
            parse([word for word in words if word != "--help"])
            continue
        for start, real in ids.items():
            if line.startswith(start):
                words[len(start.split())] = real
        done = reader.quickly(
            *words, input=next((text for word, text in TYPED.items() if word in words), "\n" * 50)
        )
        assert done.exit_code == 0, f"steward {line}\n{done.output}"
