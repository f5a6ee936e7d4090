import json

from hypothesis import given
from hypothesis import strategies as st

from steward.installation.clients import jsonc

GAPS = st.sampled_from(["", " ", "\n", "\n\t", ' /* "a", } */ ', ' // it\'s "b", {\n  '])
VALUES = st.sampled_from([1, "http://x/*,}", ["\\", {}], {"ours": 1}, None])


@st.composite
def documents(draw):
    data = draw(st.dictionaries(st.sampled_from(["a", "b", "ours", 'c"']), VALUES))
    members = [
        f"{draw(GAPS)}{json.dumps(name)}: {json.dumps(value)}{draw(GAPS)}" for name, value in data.items()
    ]
    trailing = "," if members and draw(st.booleans()) else ""
    return f"{draw(GAPS)}{{{','.join(members)}{trailing}{draw(GAPS)}}}{draw(GAPS)}", data


def comments(text):
    return text.count('/* "a", } */'), text.count('// it\'s "b", {\n')


@given(documents())
def test_a_change_touches_no_other_value_and_no_comment(document):
    text, data = document
    assert jsonc.parse(text) == data
    added = jsonc.put(text, ["ours"], {"x": ["y"]})
    assert (jsonc.parse(added), comments(added)) == (data | {"ours": {"x": ["y"]}}, comments(text))
    data.pop("ours", None)
    for before in (text, added):
        after = jsonc.remove(before, ["ours"])
        assert (jsonc.parse(after), comments(after)) == (data, comments(text))
