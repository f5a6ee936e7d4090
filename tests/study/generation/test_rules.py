import pytest

from tests.study.samples import key_of


async def questions_on(assistant, text, count=20):
    made = await assistant.invoke("utworz_test", context=text, questionCount=count)
    assert made["generated_by"] == "rules"
    return {
        key_of(each)[1]: (each["data"]["question"], {answer["option"] for answer in each["data"]["answers"]})
        for each in made["questions"]
    }


async def test_wrong_answers_are_of_the_same_kind(desk):
    english, polish = await questions_on(desk, "@heart"), await questions_on(desk, "@fizjologia")
    assert english["mitral valve"] == (
        "The ________ is the valve that lies between the left atrium and the left ventricle.",
        {"mitral valve", "tricuspid valve", "aortic valve", "pulmonary valve"},
    )
    assert polish["asystolia"] == (
        "Które pojęcie oznacza „całkowity brak czynności elektrycznej mięśnia sercowego”?",
        {"asystolia", "tachykardia", "bradykardia", "ekstrasystolia"},
    )
    assert polish["Osierdzie"][1] == {"Osierdzie", "Wsierdzie", "Śródsierdzie"}
    assert all(option.endswith(" g") for option in polish["300 g"][1])


async def test_a_year_is_asked_for_in_a_whole_question(empty):
    asked = await questions_on(empty, "# Fleming\n\nW 1928 roku Fleming odkrył penicylinę.")
    assert asked["1928"][0] == "W którym roku Fleming odkrył penicylinę?"


@pytest.mark.parametrize(
    ("term", "meaning"),
    [
        ("Ortopnoe", "duszność w pozycji leżącej"),
        ("Odporność", "zdolność organizmu do obrony przed zakażeniem"),
        ("Żółć", "wydzielina wątroby emulgująca tłuszcze"),
    ],
)
async def test_a_polish_noun_that_ends_like_an_infinitive_is_a_noun(empty, term, meaning):
    (card,) = (await empty.invoke("flashcards", context=f"{term} – {meaning}."))["flashcards"]
    assert (card["questionText"], card["answerText"]) == (term, meaning)


async def test_an_opening_or_a_completion_is_a_milestone(empty):
    asked = await questions_on(empty, "# Gdynia\n\nW 1934 roku ukończono budowę dworca morskiego.")
    assert asked["1934"][0] == "Gdynia: W którym roku ukończono budowę dworca morskiego?"


async def test_polish_numbers_agree_with_their_noun(empty):
    _, options = (await questions_on(empty, "Cykl miesiączkowy trwa zwykle 4 tygodnie."))["4 tygodnie"]
    assert all(option.split()[0][-1] in "234" for option in options)


@pytest.mark.parametrize(
    "text",
    [
        "It is a hormone that lowers the sugar in blood.",
        "This process is called diffusion.",
        "The result is a rise in the pressure of the blood.",
        "Wątroba dorosłego człowieka waży ponad 1500 g.",
        "Waży ona około 1500 g.",
        "Zadanie to wykonano bez żadnych strat własnych.",
        "Pomaga to niestety tylko przy łagodnych objawach choroby.",
        "# Fleming\n\nW 1928 roku odkrył penicylinę.",
        "# Costa\n\nW 2014 roku na Camp Nou odbył się mecz o mistrzostwo Hiszpanii.",
        "# Bartczak\n\nW 2000 roku Bartczak wstąpił do seminarium.",
        "# Jastrzębia\n\nW 1760 roku zbudowano nową karczmę.",
        "Fundusz miejski ma 49 procent udziałów.",
        "# Dąb\n\nTempo szerzenia się wynosi około 30 cm na rok.",
        "Całość zeznań wynosiła 11 godzin.",
        "Uwaga: egzamin odbędzie się w dużej sali wykładowej.",
    ],
)
async def test_nothing_is_better_than_something_silly(empty, text):
    made = await empty.invoke("flashcards", context=text)
    assert (made["flashcards"], made["id"]) == ([], None)
    assert "found 0 of 10" in made["notes"][-1]


async def test_a_synonym_is_never_a_wrong_answer(desk):
    text = (
        "The mitral valve is the valve that lies on the left side, below an atrium. "
        "The bicuspid valve is the valve that has two leaflets of unequal size. "
        "The aortic valve is the valve that guards the exit toward the body. "
        "The pulmonary valve is the valve that opens toward both lungs. "
        "Doctors listen to the mitral (bicuspid) valve at the apex."
    )
    assert (await questions_on(desk, text))["mitral valve"][1] == {
        "mitral valve",
        "aortic valve",
        "pulmonary valve",
    }


JOINTS = """
A suture is a fibrous joint that binds neighbouring flat bones across the skull vault.
A gomphosis is a fibrous joint that anchors every tooth root inside its socket.
A syndesmosis is a fibrous joint that ties parallel shafts together with long ligaments.
A schindylesis is a fibrous joint that wedges one thin ridge into some narrow groove.
A synarthrosis is a fibrous joint that permits almost zero motion under ordinary load.
Learn the suture, gomphosis, syndesmosis, schindylesis and synarthrosis by heart.
"""
PADDING = " ".join(f"Read part {number} slowly, and draw it twice." for number in range(200))


@pytest.mark.parametrize(
    "remark",
    [
        "Every gomphosis is functionally classified as a synarthrosis.",
        "Every suture is one type of synarthrosis.",
        "Dentists say that some synarthrosis anchors a tooth in a socket.",
    ],
)
async def test_a_term_that_a_long_text_lets_fit_too_is_no_wrong_answer(empty, remark):
    unrelated = "A synarthrosis hardly ever troubles anybody."
    plain, remarked = [
        (await questions_on(empty, f"{JOINTS}\n{last}\n\n{PADDING}"))["gomphosis"][1]
        for last in (unrelated, remark)
    ]
    assert "synarthrosis" in plain
    assert "synarthrosis" not in remarked


@pytest.mark.parametrize("valve", ["mitral valve", "aortic valve"])
async def test_the_term_that_was_asked_about_comes_first(desk, valve):
    assert list(await questions_on(desk, f"@heart {valve}", 1)) == [valve]


async def test_asking_again_brings_other_questions(desk):
    first, second = [await questions_on(desk, "@heart", 2) for _ in range(2)]
    assert len(first | second) == 4
