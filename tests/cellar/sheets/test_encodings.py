import pytest

from steward.core.errors import StewardError

POLISH = (
    "Wine;Winery;Quantity\nŚwiętokrzyskie białe;Winnica Płochockich;2\nRóżowe półwytrawne;Winnica Turnau;1\n"
)
GERMAN = "Wein;Weingut\nSpätburgunder;Müller & Söhne\n"


async def test_a_windows_1250_sheet_is_read_and_the_guess_is_stated(cellar, load):
    report = await load(POLISH.encode("cp1250"))
    assert report["assumed_encoding"] == "Windows-1250"
    assert "read as Windows-1250" in report["assumptions"][0]
    assert (await cellar.call("get_wine", id="plochockich"))[
        "label"
    ] == "Winnica Płochockich Świętokrzyskie białe"


@pytest.mark.parametrize(("saved_as", "named"), [("utf-8", None), ("utf-16", None), ("cp850", "cp850")])
async def test_nothing_is_assumed_of_unicode_or_of_a_named_encoding(load, names, saved_as, named):
    report = await load(GERMAN.encode(saved_as), encoding=named)
    assert (report["assumed_encoding"], await names()) == (None, ["Spätburgunder"])


@pytest.mark.parametrize("named", ["utf-8", "klingon"])
async def test_an_encoding_that_does_not_fit_is_refused(load, named):
    with pytest.raises(StewardError) as refused:
        await load(POLISH.encode("cp1250"), encoding=named)
    assert refused.value.field == "encoding"


def test_the_terminal_says_what_it_assumed_and_takes_another(steward, tmp_path):
    (sheet := tmp_path / "wines.csv").write_bytes(GERMAN.encode("cp850"))
    assert "name another with --encoding" in steward.quickly("cellar", "import", sheet, "--dry-run").stdout
    imported = steward.quickly("cellar", "import", sheet, "--yes", "--encoding", "cp850")
    assert "Müller & Söhne Spätburgunder" in imported.stdout
