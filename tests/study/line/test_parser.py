from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prompt_toolkit.document import Document

from steward.core.errors import StewardError
from steward.study.cli.prompt import LineCompleter
from steward.study.library.catalogue import Catalogue, Material
from steward.study.line.commands import SPELLINGS, Command
from steward.study.line.completion import mention
from steward.study.line.parser import parse

NAMES = [
    "anatomy.pdf",
    "a.pdf",
    "b.pdf",
    "lecture.pdf",
    "lecture-2.pdf",
    "Układ krążenia.pdf",
    "układ.pdf",
    "my notes (1).md",
]
KNOWN = Catalogue(
    [Material(name, name, "ab" if len(name) == 5 else "rok 1", "pdf", 20, 20, "en", name) for name in NAMES]
)


@pytest.mark.parametrize(
    ("text", "question", "files", "commands"),
    [
        ("@anatomy.pdf explain heart /utworz", "explain heart", ["anatomy.pdf"], ["utworz"]),
        ("@a.pdf @b.pdf compare", "compare", ["a.pdf", "b.pdf"], []),
        ("compare @a.pdf, @b.pdf.", "compare.", ["a.pdf", "b.pdf"], []),
        ("@lecture-2 summarize key points", "summarize key points", ["lecture-2.pdf"], []),
        ("@układ.pdf co to?", "co to?", ["układ.pdf"], []),
        (
            '@"Układ krążenia.pdf" co robi zastawka? /quiz',
            "co robi zastawka?",
            ["Układ krążenia.pdf"],
            ["quiz"],
        ),
        (
            "@Układ krążenia.pdf co robi zastawka? /quiz",
            "co robi zastawka?",
            ["Układ krążenia.pdf"],
            ["quiz"],
        ),
        (
            "@„uklad krazenia” /utwórz /tłumacz /fiszka",
            "",
            ["Układ krążenia.pdf"],
            ["utworz", "tlumacz", "flashcards"],
        ),
        ("what is in @my notes (1).md?", "what is in?", ["my notes (1).md"], []),
        ("@ab /utworz + /flashcards", "", ["a.pdf", "b.pdf"], ["utworz", "flashcards"]),
        ("/utworz+/QUIZ", "", [], ["utworz", "quiz"]),
        ("/quiz hard palate", "hard palate", [], ["quiz"]),
    ],
)
def test_a_line_is_taken_apart(text, question, files, commands):
    line = parse(text, KNOWN)
    assert (line.question, line.resources, [each.name for each in line.commands]) == (
        question,
        files,
        commands,
    )


@pytest.mark.parametrize(
    "text",
    [
        "dawka 5 mg/kg @ 8:00, pisz do jan@example.com",
        "see https://example.com/quiz?a=/quiz and www.example.com/@anatomy.pdf",
        "5 mg /kg @8:00, Na+/K+, i/lub 120 / 80, /usr/bin/quiz",
    ],
)
def test_addresses_and_units_are_left_alone(text):
    line = parse(text, KNOWN)
    assert (line.question, line.selections, line.commands) == (text, [], [])


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("/utworz 10 hard", Command("utworz", 10, "hard")),
        ("/utwórz trudne 12 pytań", Command("utworz", 12, "hard")),
        ("/flashcards 7 pl", Command("flashcards", 7, language="Polish")),
        ("/tlumacz na niemiecki", Command("tlumacz", language="German")),
    ],
)
def test_a_command_takes_arguments(text, command):
    line = parse(text, KNOWN)
    assert (line.commands, line.question) == ([command], "")


@pytest.mark.parametrize(
    "text",
    [
        "@a.pdf:3-7",
        "@a#3-7",
        "@a.pdf[3-7]",
        '@"a.pdf" str. 3–7',
        "@a pages 3-7",
        "@a 3-7 /quiz",
        "@a /quiz p. 3-7",
    ],
)
def test_page_ranges(text):
    line = parse(text, KNOWN)
    assert ([(each.first, each.last) for each in line.selections], line.question) == ([(3, 7)], "")


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("@anatmy.pdf explain", "Did you mean anatomy.pdf"),
        ("@Ukłd krążenia.pdf co to", "Did you mean Układ krążenia.pdf"),
        ("@lecture-3 explain", "lecture-2.pdf"),
        ("@zzzz", "You have: anatomy.pdf"),
        ("/utwrz", "Did you mean /utworz"),
        ("/utworz 500", "1 to 50"),
        ("@a.pdf:30", "has 20 pages"),
    ],
)
def test_what_is_unknown_gets_the_nearest_names(text, hint):
    with pytest.raises(StewardError, match=hint):
        parse(text, KNOWN)


PROSE = st.sampled_from(["zastawka", "co", "mg/kg", "jan@example.com", "https://a.pl/quiz", "serce?", "pH<7"])


@given(
    st.lists(
        st.one_of(
            st.tuples(st.just("word"), PROSE),
            st.tuples(st.sampled_from(["bare", "quoted"]), st.sampled_from(NAMES)),
            st.tuples(st.just("command"), st.sampled_from(sorted(SPELLINGS))),
        )
    )
)
def test_the_parts_come_back_in_any_order(parts):
    spelt = {"word": "{}", "bare": "@{}", "quoted": '@"{}"', "command": "/{}"}
    line = parse(" ".join(spelt[kind].format(text) for kind, text in parts), KNOWN)
    assert line.question == " ".join(text for kind, text in parts if kind == "word")
    assert line.resources == list(dict.fromkeys(text for kind, text in parts if kind in ("bare", "quoted")))
    assert {each.name for each in line.commands} == {
        SPELLINGS[text] for kind, text in parts if kind == "command"
    }


@given(
    st.lists(st.sampled_from([*'@/"+ :-.[(,\n', "a", "a.pdf", "quiz", "3", "٣", "²", "ł", "hard", "p."])).map(
        "".join
    )
    | st.text()
)
def test_any_line_is_parsed_or_refused(text):
    with suppress(StewardError):
        line = parse(text, KNOWN)
        assert all(1 <= each.first <= each.last <= 20 for each in line.selections)


@given(st.text("ab łż-_.()1", min_size=1, max_size=20).map(lambda stem: " ".join(f"x{stem}.pdf".split())))
def test_what_completion_offers_names_that_file(name):
    known = Catalogue([Material("1", name, "general", "pdf", 1, 1, "en", name)])
    assert parse(f"{mention(name)} why", known).resources == [name]


@pytest.mark.parametrize(
    ("typed", "offers"),
    [
        ("co to @uklad k", ['@"Układ krążenia.pdf"']),
        ("@a.pdf /f", ["/flashcards", "/fiszka"]),
        ("jan@a", []),
        ("mg/", []),
    ],
)
def test_the_prompt_completes(typed, offers):
    assert [each.text for each in LineCompleter(KNOWN.names).get_completions(Document(typed), None)] == offers
