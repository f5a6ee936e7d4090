import json
import re
import subprocess


def test_a_bottles_life_at_the_terminal(steward, midyear):
    def run(*arguments):
        done = steward.quickly("cellar", *arguments)
        assert done.exit_code == 0, done.output
        return done.stdout

    assert "Added 2016 Vietti Barolo: 3 bottles" in run(
        "add", "Barolo", "--winery", "Vietti", "--vintage", 2016, "-n", 3, "--price", "EUR 45,50"
    )
    assert "Nebbiolo" in run("enrich")
    assert "~2024–2042" in run("list", "--region", "Piemont", "--ready")
    assert "2 in stock" in run("drink", "barolo", "--rating", 4.5, "--notes", "Tar [red]and roses")
    assert "Tar [red]and roses" in run("show", "vietti")
    assert "Nebbiolo is a classic" in run("pair", "truffle", "risotto")
    assert "Paid: EUR 91.00" in run("stats")
    assert "bottles a year" in run("plan", "--years", 30)
    assert "nothing new" in run("alerts", "--dry-run")
    assert "Undid: Noted a tasting" in run("undo")
    assert "undone" in run("history")
    assert json.loads(run("list", "--json"))["wines"][0]["quantity"] == 2


def test_an_import_asks_first_and_an_export_overwrites_nothing(steward, tmp_path):
    sheet, copy = tmp_path / "wines.csv", tmp_path / "copy.csv"
    sheet.write_text("Wine,Qty\n" + "".join(f"No {n},2\n" for n in range(60)) + "Bad,x")
    declined = steward.quickly("cellar", "import", sheet, input="n\n")
    assert "61 rows, 120 bottles of 60 wines" in declined.stdout
    assert "Line 62 (Bad): quantity" in declined.stdout
    assert (declined.exit_code, "--yes" in declined.stderr) == (1, True)
    assert "Imported: 60 new wines" in steward.quickly("cellar", "import", sheet, input="y\n").stdout
    assert "nothing new" in steward.quickly("cellar", "import", sheet).stdout
    assert len(json.loads(steward.quickly("cellar", "list", "--json").stdout)["wines"]) == 60
    assert steward.quickly("cellar", "export", copy).exit_code == 0
    assert steward.quickly("cellar", "export").stdout_bytes == copy.read_bytes()
    assert "--force" in steward.quickly("cellar", "export", sheet).stderr


def test_alerts_go_out_through_ping_once(steward, midyear):
    steward.quickly("cellar", "add", "Barolo", "--from", 2030)
    assert "Ready to drink: 1 wine\nBarolo" in steward.quickly("cellar", "alerts").stdout
    assert "nothing new" in steward.quickly("cellar", "alerts").stdout
    assert steward.quickly("ping", "history", "--json").stdout.count("Ready to drink") == 1


def test_a_flag_is_named_once(steward):
    steward.quickly("cellar", "add", "Barolo", "--price", "EUR 40")
    assert steward.quickly("cellar", "report").stderr.count("--rate") == 1


def test_the_terminal_names_commands_and_flags_and_no_tools(steward):
    added = json.loads(steward.quickly("cellar", "add", "Zork", "-n", 2, "--json").stdout)
    steward.quickly("cellar", "drink", "Zork")
    for arguments, said in {
        "show nothing": "steward cellar list",
        "list --winery nobody": "steward cellar list",
        "list --cellar nowhere": "steward cellar show",
        "list --ready": "steward cellar enrich",
        "plan": "steward cellar enrich",
        "pair lamb": "Nothing in stock fits this dish. Left out",
        "enrich": "Nothing was filled for 1 wine.\n",
        "undo nothing": "steward cellar history",
        f"undo {added['change_id']}": "steward cellar undo",
    }.items():
        output = steward.quickly("cellar", *arguments.split()).output
        assert said in output
        assert "_" not in output.replace("NOT_FOUND", ""), output


def test_an_imported_merchant_is_shown_once(steward, tmp_path):
    (sheet := tmp_path / "wines.csv").write_text("Wine,Qty,Merchant\nBarolo,2,Enoteca Rossi")
    steward.quickly("cellar", "import", sheet, "--yes")
    for command in (["diary"], ["show", "barolo"]):
        assert steward.quickly("cellar", *command).stdout.count("Enoteca Rossi") == 1


def test_a_warning_and_each_undo_are_told(steward):
    steward.quickly("cellar", "add", "Barolo", "--status", "on_order")
    assert "Check it" in steward.quickly("cellar", "receive", "barolo", "--date", "2020-01-01").stderr
    assert steward.quickly("cellar", "drink", "barolo", "--rating", 4).stderr.count("cellar undo") == 2


def test_a_first_wine_loads_no_reader_of_files_or_sentences(steward):
    environment = steward.environment | {"PYTHONPROFILEIMPORTTIME": "1"}
    command = [steward.command, "cellar", "add", "Barolo"]
    loaded = subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stderr
    assert "cellar.collection.stock" in loaded
    assert not re.findall(r"rapidfuzz|cellar\.parsing|cellar\.sheets\.(?!report)\w+", loaded)
