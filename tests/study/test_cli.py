import json

import pytest

from tests.study.samples import HEART, KRAZENIE


@pytest.fixture
def study(steward, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes" / "anatomy").mkdir(parents=True)
    (tmp_path / "notes" / "anatomy" / "heart.md").write_text(HEART, encoding="utf-8")
    (tmp_path / "notes" / "Układ krążenia.txt").write_text(KRAZENIE, encoding="cp1250")

    def run(*arguments, input=None, code=0):
        done = steward.quickly("study", *arguments, input=input)
        assert done.exit_code == code, done.output
        return done.output

    assert "Added: heart.md (anatomy, 1 page)" in run("add", "notes")
    return run


def test_materials_are_added_listed_searched_read_and_deleted(study, tmp_path):
    (tmp_path / "notes" / "slides.pptx").write_bytes(b"PK")
    report = study("add", "notes", code=1)
    assert "Unchanged: heart.md" in report
    assert "is broken" in report
    assert "Układ krążenia.txt" in study("list")
    assert study("search", "osierdzie").startswith("Układ krążenia.txt, page 1 · Budowa")
    assert "systole" in study("read", "heart", "1")
    study("delete", "heart")
    assert json.loads(study("list", "--json"))["total"] == 1


def test_a_test_is_made_taken_and_exported(study, tmp_path):
    assert "Take it: steward study test" in study("ask", "@heart /utworz 2")
    assert "0 of 2 right" in study("test", input="z\n\n\n")
    assert "heart.md" in study("weak")
    for name in ("heart-md.json", "heart-md-2.json"):
        assert study("export", "-f", "wolfmed") == f"Wrote {name}.\n"
    assert len(json.loads((tmp_path / "heart-md.json").read_bytes())) == 2
    assert "Cannot write" in study("export", "-f", "html", "-o", "no/such/folder.html", code=1)
    (entry,) = json.loads(study("history", "--json"))["results"]
    assert "A. " in study("history", entry["id"])
    assert "utworz" in study("usage")


def test_cards_are_reviewed_and_corrected(study):
    assert "no cards yet" in study("review")
    study("ask", "@anatomy /fiszka 2")
    assert "1 card still due" in study("review", input="\n4\n")
    (card,) = json.loads(study("review", "--json"))["cards"]
    study("card", card["id"], "--answer", "Corrected")
    assert "\tCorrected\n" in study("export", "-f", "quizlet", "-o", "-")


def test_a_plan_takes_the_minutes_that_come_with_its_date(study):
    today = json.loads(study("plan", "in 10 days, 45 min", "--json"))
    assert (today["days_left"], today["minutes"]) == (10, 45)


def test_the_prompt_goes_on_after_an_error_and_remembers_the_last_answer(study):
    said = study(input="@hart why\nCo to jest asystolia?\n/quiz\n")
    assert "Did you mean heart.md" in said
    assert "[1] Układ krążenia.txt, page 1" in said
    assert "Które pojęcie oznacza" in said


def test_a_failed_command_fails_the_line(study):
    assert "MODEL_REQUIRED" in study("ask", "@heart /tlumacz", code=1)
