"""A key against its quote."""

import pytest

from steward.study.items.flaws import doubts
from steward.study.items.quantities import contradicts, is_worked_out

DOSE = "Give 250 mg twice a day, for 7–10 days."


@pytest.mark.parametrize(
    ("quote", "key", "is_wrong"),
    [
        *(
            (DOSE, key, True)
            for key in ("25 mg", "250 g", "250 ml", "250 µg", "7–14 days", "10 weeks", "three times")
        ),
        *(
            (DOSE, key, False)
            for key in ("250mg", "0,25 g", "2 times a day", "7 to 10 days", "one week", "B12")
        ),
        ("Próg to 10⁵ bakterii.", "105", True),
        ("Próg to 10⁵ bakterii.", "100 000", False),
        ("The limit is 5 mmol/l.", "5 mmol/dl", True),
        ("It holds 1,500 mL.", "1.5 l", False),
        ("The war ended in 1918.", "1914", True),
        ("The heart has chambers.", "4", False),
    ],
)
def test_a_number_or_unit_that_the_quote_contradicts(quote, key, is_wrong):
    assert contradicts(quote, key, "How much?") == is_wrong


async def test_such_a_card_is_not_saved(empty):
    card = {"questionText": "What dose to give?", "answerText": "25 mg", "quote": DOSE}
    assert "another number" in await empty.refused("save_flashcards", flashcards=[card], context=DOSE)


@pytest.mark.parametrize(
    ("question", "key", "is_calculated"),
    [
        ("What is the daily dose?", "500 mg", True),
        ("What is the daily dose?", "750 mg", False),
        ("What is a single dose?", "500 mg", False),
        ("How much do 3 patients get at once?", "0.75 g", True),
        ("How much do 3 patients get at once?", "250 g", False),
    ],
)
def test_a_key_counts_as_calculated_only_where_a_calculation_is_asked_for(question, key, is_calculated):
    assert is_worked_out(DOSE, key, question) == is_calculated


def test_a_quote_that_supports_a_wrong_option_is_flagged():
    quote = "Licorice causes hypertension."
    assert "“hypertension”" in next(
        doubts("What does licorice cause?", "hyperthermia", ["hypertension"], quote)
    )
    assert not list(doubts("What does licorice cause?", "hypertension", ["hyperthermia"], quote))
    assert not list(doubts("What does licorice not cause?", "hyperthermia", ["hypertension"], quote))


async def test_a_doubt_about_the_key_is_told_when_the_answer_is_marked(empty):
    quote = "Licorice causes hypertension in some."
    options = [{"option": "a long spell of hyperthermia", "isCorrect": True}, {"option": "hypertension"}]
    question = {"question": "What does licorice cause?", "answers": options, "quote": quote}
    await empty.call("save_test", questions=[question], context=quote)
    paper = await empty.call("draw_test")
    for answer in "AB":
        (mark,) = (await empty.call("score_test", id=paper["id"], answers=[answer]))["marks"]
        assert mark["doubts"] == ["The quote supports “hypertension” better than the answer marked right."]
        assert mark["source"]["quote"] == quote
