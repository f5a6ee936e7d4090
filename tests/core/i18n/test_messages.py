import json

import pytest

from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience, joined, ngettext
from steward.core.i18n.translation import Reader

POLISH = Reader("page", "pl")


@pytest.mark.parametrize(("count", "noun"), [(1, "minutę"), (3, "minuty"), (12, "minut"), (22, "minuty")])
def test_polish_has_three_forms(count, noun):
    message = ngettext("Try again in {count} minute.", "Try again in {count} minutes.", count)
    assert POLISH.say(message) == f"Spróbuj ponownie za {count} {noun}."


def test_a_users_braces_stay_text():
    assert (
        POLISH.say(_("Did you mean {name}?", name="{name.__class__} %s"))
        == "Czy chodziło o {name.__class__} %s?"
    )


def test_a_stored_error_still_speaks_to_each_reader():
    cause = _("{purpose} needs a language model.", purpose=by_audience("try_model", page=_("The test")))
    error = StewardError(
        "MODEL_REQUIRED", cause, joined("Set it.", "Now."), terminal="Run it.", page="", field="model"
    )
    stored = StewardError.from_data(json.loads(json.dumps(error.as_data())))
    assert (stored.code, stored.field) == ("MODEL_REQUIRED", "model")
    assert [reader.say(stored.message) for reader in (Reader(), Reader("terminal"), POLISH)] == [
        "try_model needs a language model. Set it. Now.",
        "try_model needs a language model. Run it.",
        "Sprawdzenie wymaga modelu językowego.",
    ]
