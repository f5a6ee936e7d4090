import json
import threading

import pytest
from anyio import to_thread

from benchmarks import study_retrieval as yardstick
from steward.core.text import fold
from steward.study.search.bert import SentenceModel
from tests.study.support import add, downloaded, studying
from tests.support.assistant import in_process
from tests.support.loopback import serving
from tests.support.needs import shared_data


async def best(assistant, query, **arguments):
    passages = (await assistant.call("search_materials", query=query, **arguments))["passages"]
    return passages[0] if passages else None


@pytest.mark.both_databases
async def test_polish_is_found_in_any_case_form_and_without_accents(desk):
    await desk.call("add_material", title="Notatka", text="Płuca i żółć")
    for query in ("pluca", "zolc", "PŁUCA", "płucami"):
        assert (await best(desk, query))["file"] == "Notatka.md", query
    assert (await best(desk, "zastawkami"))["heading"] == "Budowa"
    assert (await best(desk, "ejecting phases"))["heading"] == "Cardiac cycle"


@pytest.mark.parametrize("query", ["Na+/K+", "beta-bloker", "co to?", '"', "' OR 1=1 --", "* NEAR(", "🫀"])
async def test_any_query_is_just_words(desk, query):
    await desk.call("add_material", title="pompa", text="Co to jest pompa Na+/K+? To nie beta-bloker.")
    passage = await best(desk, query)
    assert (passage and passage["file"]) == ("pompa.md" if query[0] in "Nbc" else None)


async def test_words_that_meet_in_one_sentence_win(empty):
    await add(empty, "a.txt", b"Renin is an enzyme. The liver is large. Nothing is made here.")
    await add(empty, "b.txt", b"Renin reaches the liver enzyme. That is large. Nothing is made here.")
    assert (await best(empty, "renin liver"))["file"] == "b.txt"


async def test_another_process_sees_a_change_at_once(desk, settings):
    assert await best(desk, "mitral")
    async with in_process("study", settings) as other:
        await other.call("delete_material", filename="heart")
    assert await best(desk, "mitral") is None


async def test_the_page_outranks_the_books_index(empty):
    await empty.call("add_material", path=str(shared_data("study/pdf/pl-textbook-lshort.pdf")))
    passage = await best(empty, "znaki zarezerwowane")
    assert (passage["page"], passage["page_label"], passage["heading"]) == (21, "5", "Znaki specjalne")


@pytest.mark.slow
@pytest.mark.parametrize(("language", "typed"), [("pl", fold), ("en", str)])
async def test_recall_on_the_question_sets(empty, language, typed):
    questions = [each for each in yardstick.rows(f"{language}.questions") if each["answerable"] is not False][
        ::3
    ]
    ids = await yardstick.add_passages(empty, yardstick.rows(f"{language}.passages"))
    right = await yardstick.hits(empty, ids, questions, typed=typed)
    assert right / len(questions) >= yardstick.TARGETS[language, False]


@pytest.fixture(scope="module")
def model_folder():
    return downloaded("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")


@pytest.mark.slow
def test_the_embedder_matches_the_reference_implementation(model_folder):
    # The first six numbers that sentence-transformers 5.3.0 gives.
    reference = {
        "Zastawka mitralna oddziela lewy przedsionek od lewej komory.": [
            0.1115,
            0.0382,
            -0.0338,
            -0.0329,
            0.0252,
            0.0191,
        ],
        "Na+/K+ 5 mg/kg": [-0.0423, 0.0499, -0.0231, 0.0434, -0.0134, -0.0293],
    }
    model = SentenceModel(model_folder)
    for text, start in reference.items():
        assert model.embed(text)[0][:6].tolist() == pytest.approx(start, abs=5e-4)


@pytest.mark.slow
@pytest.mark.both_databases
async def test_with_embeddings_a_polish_question_finds_an_english_page(settings, model_folder):
    semantic = settings.model_copy(update={"embeddings": True, "embedding_model": str(model_folder)})
    async with studying(semantic) as desk:
        await add(desk, "k.txt", b"The kidneys clean the blood of waste and make urine.")
        assert await desk.invoke("embed_materials", seconds=170) == {"embedded": 5, "passages": 5}
        asked = await desk.call("ask", input="Który narząd oczyszcza krew i wytwarza mocz?")
        assert asked["sources"][0]["file"] == "k.txt"
        assert not (await desk.call("ask", input="Kto wygrał mundial w Katarze?"))["found"]
        assert (await best(desk, "Który narząd oczyszcza krew?", files=["heart"]))["file"] == "heart.md"


async def test_a_model_that_cannot_be_loaded_is_explained_and_keywords_go_on(settings, tmp_path):
    async with studying(
        settings.model_copy(update={"embeddings": True, "embedding_model": str(tmp_path)})
    ) as desk:
        with pytest.raises(Exception, match="STEWARD_EMBEDDING_MODEL"):
            await desk.invoke("embed_materials", seconds=170)
        assert (await best(desk, "mitral"))["file"] == "heart.md"


@pytest.mark.parametrize(
    ("steps", "pooling", "is_taken"),
    [
        (["Pooling", "Normalize"], {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}, True),
        (["Pooling"], {"pooling_mode": "mean"}, True),
        (["Pooling"], {"pooling_mode_mean_tokens": False, "pooling_mode_cls_token": True}, False),
        (["Pooling"], {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}, False),
        (["Pooling", "Dense"], {"pooling_mode_mean_tokens": True}, False),
    ],
)
async def test_only_a_model_that_pools_by_mean_is_taken(settings, tmp_path, steps, pooling, is_taken):
    (folder := tmp_path / "model" / "1_Pooling").mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(pooling))
    modules = [{"type": f"sentence_transformers.models.{step}"} for step in ("Transformer", *steps)]
    (folder.parent / "modules.json").write_text(json.dumps(modules))
    async with studying(
        settings.model_copy(update={"embeddings": True, "embedding_model": str(folder.parent)})
    ) as desk:
        # One that is taken fails only for its missing weights.
        with pytest.raises(Exception, match="Cannot load" if is_taken else "mean pooling"):
            await desk.invoke("embed_materials", seconds=170)


async def test_search_does_not_wait_for_the_download(steward, monkeypatch, tmp_path):
    downloading, ended = threading.Event(), threading.Event()

    def never_answer(request):
        downloading.set()
        ended.wait()

    with serving(never_answer) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        try:
            async with steward.but(embeddings=True).mcp("study") as assistant:
                await assistant.call("add_material", title="a", text="The spleen filters blood.")
                assert await to_thread.run_sync(downloading.wait, 120)
                found = await assistant.call("search_materials", query="spleen")
                assert (found["ranked_by"], len(found["passages"])) == ("keywords", 1)
        finally:
            ended.set()
