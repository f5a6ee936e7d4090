"""The sentence model, and the job that embeds passages with it."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from anyio import to_thread
from sqlalchemy import exists, func, select

from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.extras import EXTRAS
from steward.core.i18n.messages import _, by_audience
from steward.core.settings import Settings
from steward.core.storage import preferences
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id
from steward.core.tasks import in_abandonable_thread
from steward.study.settings import DEFAULT_EMBEDDING_MODEL, StudySettings
from steward.study.tables import materials, passages, vectors

if TYPE_CHECKING:
    from steward.study.search.bert import SentenceModel

JOB = "study.embed"
VERSION = "study.vectors_version"
STORED_AS = "<f2"
PASSAGES_PER_STEP = 16

_NO_SEARCH_BY_MEANING = _("Search by meaning cannot be used just now.")


def is_on(settings: Settings) -> bool:
    return settings.of(StudySettings).embeddings and EXTRAS["semantic"].is_installed


def model_name(settings: Settings) -> str:
    return settings.of(StudySettings).embedding_model


class Embedder:
    """A process's one copy of the model."""

    def __init__(self, settings: Settings) -> None:
        self.name = model_name(settings)
        self._model: SentenceModel | None = None
        self._loading = threading.Lock()

    def cached(self) -> "SentenceModel | None":
        """The model, if it needs no download."""
        try:
            return self.load(download=False)
        except StewardError:
            return None

    def load(self, download: bool = True) -> "SentenceModel":
        from steward.study.search import bert

        if self._model is None:
            # The default pools by mean, and the first release did not download the files that say so.
            is_known = self.name == DEFAULT_EMBEDDING_MODEL
            try:
                folder = self._folder(
                    bert.FILES if is_known else (*bert.FILES, *bert.POOLING_FILES), download
                )
                if is_known or bert.pools_by_mean(folder):
                    with self._loading:
                        self._model = self._model or bert.SentenceModel(folder)
            # The hub, the tokenizer and the weights' reader share no narrower type.
            except Exception as error:
                raise _unusable(
                    f"Cannot load the embedding model {self.name} ({type(error).__name__}).",
                    "Check the connection, or set STEWARD_EMBEDDING_MODEL to a BERT model's folder.",
                ) from error
        if self._model is None:
            raise _unusable(
                f"The files of the embedding model {self.name} do not say that it uses plain mean pooling.",
                "Set STEWARD_EMBEDDING_MODEL to a sentence-transformers model that does.",
            )
        return self._model

    def _folder(self, files: Sequence[str], download: bool) -> Path:
        if (folder := Path(self.name).expanduser()).is_dir():
            return folder
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        paths = [try_to_load_from_cache(self.name, name) for name in files]
        if not all(isinstance(path, str) for path in paths):
            if not download:
                raise FileNotFoundError(self.name)
            paths = [hf_hub_download(self.name, name) for name in files]
        return Path(str(paths[0])).parent


def _unusable(cause: str, next_step: str) -> StewardError:
    for_anyone = by_audience(cause, page=_NO_SEARCH_BY_MEANING)
    return StewardError("SERVICE_UNAVAILABLE", for_anyone, next_step, page=_("Ask the server's operator."))


def start(tx: Transaction) -> str:
    return jobs.start(tx, JOB, {}, key="all")


def progress(tx: Transaction, model: str) -> tuple[int, int]:
    """How many passages are embedded, and how many there are."""
    done = tx.scalar(select(func.count()).select_from(vectors).where(vectors.c.model == model))
    return done, tx.scalar(select(func.sum(materials.c.passages))) or 0


async def embed_passages(call: Call, job: jobs.Job) -> None:
    if not is_on(call.settings):
        return
    embedder = call.runtime.singleton(Embedder)
    name = embedder.name
    await call.write(lambda tx: tx.execute(vectors.delete().where(vectors.c.model != name)))
    done, total = await call.read(progress, name)
    if not total:
        return
    call.progress(done, total, "Embedding passages")
    model = await in_abandonable_thread(embedder.load)
    while batch := await call.read(_without_vectors):
        call.progress(done, total, "Embedding passages")
        texts = [f"{row.heading}. {row.text}" if row.heading else row.text for row in batch]
        windows = [
            (await to_thread.run_sync(model.embed, text)).astype(STORED_AS).tobytes() for text in texts
        ]
        await call.write(_store, name, batch, windows)
        done += len(batch)


def _without_vectors(tx: Transaction) -> Sequence[Row]:
    same = (vectors.c.material_id == passages.c.material_id) & (vectors.c.number == passages.c.number)
    return tx.all(
        select(passages).where(~exists(select(vectors.c.number).where(same))).limit(PASSAGES_PER_STEP)
    )


def _store(tx: Transaction, model: str, batch: Sequence[Row], windows: list[bytes]) -> None:
    wanted = {row.material_id for row in batch}
    still_there = set(tx.scalars(select(materials.c.id).where(materials.c.id.in_(wanted))))
    for row, content in zip(batch, windows, strict=True):
        if row.material_id in still_there:
            tx.put(vectors, material_id=row.material_id, number=row.number, model=model, windows=content)
    preferences.put(tx, VERSION, new_id())
