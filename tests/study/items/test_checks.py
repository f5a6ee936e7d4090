from collections import Counter

import pytest

from steward.study.items.flaws import flaws
from steward.study.items.quotes import find_quote
from steward.study.library.contents import Passage
from tests.study.samples import MITRAL, key_of, to_save

TWO_RIGHT = [{"option": "Mitral", "isCorrect": True}, {"option": "Bicuspid", "isCorrect": True}]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        (to_save(2, answers=TWO_RIGHT), "Exactly one answer must be right, and 2 are"),
        (to_save(2, answers=[{"option": "Mitral"}, {"option": "Aortic"}]), "and 0 are"),
        (to_save(2, wrong=["Aortic", " aortic."]), "Two options are the same"),
        (to_save(2, wrong=[]), "2 to 5 options"),
        (to_save(2, wrong=[" "]), "empty"),
        (to_save(2, question="x" * 651), "650"),
        (to_save(1), "repeats"),
        (to_save(1, question="In wording 1: on the left lies which valve?"), "repeats"),
        (to_save(2, quote="The mitral valve has two cusps."), "not in the source"),
        (to_save(2, quote="The mitral"), "at least 3 words"),
        (to_save(2, quote="It is followed by a short pause."), "nothing in common"),
    ],
)
async def test_a_failing_question_is_refused_with_the_reason_and_the_rest_are_saved(desk, question, reason):
    saved = await desk.call("save_test", questions=[to_save(1), question])
    assert len(saved["questions"]) == 1
    assert reason in saved["rejected"][0]["reason"]


async def test_nothing_is_saved_if_nothing_passes(desk):
    assert "not in the source" in await desk.refused(
        "save_test", questions=[to_save(1, quote="I made this up.")]
    )
    card = {"questionText": "Mitral?", "answerText": "Left", "quote": "I made this up."}
    assert "not in the source" in await desk.refused("save_flashcards", flashcards=[card])
    assert (await desk.call("list_history"))["results"] == []


async def test_the_evidence_is_where_the_quote_really_is(desk):
    question = to_save(1, quote=MITRAL.upper().replace(" ", "\n"), file="Układ krążenia.md", page=7)
    (evidence,) = (await desk.call("save_test", questions=[question]))["evidence"]
    assert (evidence["file"], evidence["page"], evidence["quote"]) == ("heart.md", 1, MITRAL[:-1])


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ('"kwasica" to pH <7,35', "Kwasica” to pH < 7,35"),
        ("kwasica to pH > 7,35", None),
        ("kwasica to pH < 7,3", None),
        ("5 mg of beta blocker", None),
        ("15 mg of betablocker", "15 mg of **beta-blocker**"),
        ("down to 70 mV", None),
    ],
)
def test_a_quote_may_differ_in_typography_but_not_in_meaning(quote, found):
    source = find_quote(
        quote, [Passage("„Kwasica” to pH < 7,35. Give 15 mg of **beta-blocker**, down to −70 mV.")]
    )
    assert (source and source.quote) == found


async def test_keys_are_spread_and_all_of_the_above_stays_last(desk):
    catch_all = to_save(40, correct="Wszystkie wyżej wymienione")
    distractor = to_save(41, wrong=["None of the above", "Aortic", "Pulmonary"])
    saved = await desk.invoke("save_test", questions=[*map(to_save, range(40)), catch_all, distractor])
    keys = [key_of(question) for question in saved["questions"]]
    assert [text for _, text in keys[:40]] == [f"Mitral {number}" for number in range(40)]
    assert max(Counter(place for place, _ in keys).values()) / len(keys) < 0.4
    paper = await desk.call("take_test")
    assert [each["options"]["D"] for each in paper["questions"][40:]] == [
        "Wszystkie wyżej wymienione",
        "None of the above",
    ]


async def test_a_give_away_is_flagged_and_kept(desk):
    long_key = to_save(
        1,
        correct="Pumps blood through the pulmonary and systemic circuits",
        wrong=["Digestion", "Hearing", "Filtering"],
    )
    saved = await desk.call("save_test", questions=[long_key, to_save(2)])
    assert [each["flags"] for each in saved["evidence"]] == [
        ["The right answer is far longer than the others."],
        [],
    ]


@pytest.mark.parametrize(
    ("stem", "key", "wrong", "flag"),
    [
        ("Which is not a valve?", "Apex", ["Mitral"], "negative"),
        ("Co robi serce?", "Pompuje", ["Zawsze śpi"], "always"),
        ("What lines the heart?", "Heart lining", ["Outer sac"], "repeated only"),
        ("It is an ____.", "artery", ["vein"], "before the gap"),
        ("Normal pulse?", "60-100", ["80-120"], "overlap"),
        ("Which?", "Both A and B", ["Vein", "Artery"], "partial knowledge"),
    ],
)
def test_each_flaw_is_seen(stem, key, wrong, flag):
    (found,) = flaws(stem, key, wrong)
    assert flag in found


async def test_the_assistants_version_replaces_the_draft_and_a_retry_saves_once(desk):
    draft = await desk.call("utworz_test", context="@heart")
    for _ in range(2):
        saved = await desk.call("save_test", questions=[to_save(1)], replaces=draft["id"], request_id="once")
    (entry,) = (await desk.call("list_history"))["results"]
    assert (entry["id"], entry["generated_by"]) == (saved["id"], "assistant")
