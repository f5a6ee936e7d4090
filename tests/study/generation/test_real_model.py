import pytest

from steward.core.calls.events import Text
from tests.study.samples import HEART
from tests.study.smollm import CONTEXT_TOKENS, running_smollm
from tests.study.support import studying


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_a_real_model_answers_and_carries_out_a_command(settings, tmp_path):
    """A model this small writes badly, so nothing here depends on what it says."""
    events = []
    with running_smollm(tmp_path) as url:
        model = {"model": "openai:smollm2", "model_base_url": url, "model_context_tokens": CONTEXT_TOKENS}
        async with studying(settings.model_copy(update=model | {"model_timeout_seconds": 400})) as desk:
            line = "@heart Where does the mitral valve lie?"
            asked = await desk.invoke("ask", input=line, listener=events.append)
            made = await desk.invoke("tlumacz", context="The heart pumps blood.", language="fr", seconds=450)
            runs = (await desk.invoke("list_executions"))["executions"]
    assert asked["generated_by"] == made["generated_by"] == "openai:smollm2"
    assert not asked["found"] or any(isinstance(event, Text) for event in events)
    assert all(source["quote"] in HEART for source in asked["sources"])
    assert made["translation"]
    assert [run["command"] for run in runs] == ["tlumacz", "ask"]
    assert all(0 < run["input_tokens"] < CONTEXT_TOKENS and run["output_tokens"] for run in runs)
