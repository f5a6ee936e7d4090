"""Making the search indexes fit the passages, after a restore."""

from sqlalchemy import select

from steward.core.settings import Settings
from steward.core.storage import preferences
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import new_id
from steward.study.documents.document import Chunk
from steward.study.documents.formats import stem_of
from steward.study.ingest import reread
from steward.study.library import catalogue
from steward.study.practice import linking
from steward.study.search import embedding
from steward.study.search.segment import Segment, build_segment
from steward.study.tables import materials, passages, segments


def reindex(tx: Transaction, settings: Settings) -> None:
    """An index that fits is kept: it knows every heading above a passage, and the passage only the last."""
    for material in tx.all(select(materials)):
        stored = tx.first(select(segments).where(segments.c.material_id == material.id))
        if stored is None or not Segment.of(stored).fits(material.passages):
            own = select(passages).where(passages.c.material_id == material.id).order_by(passages.c.number)
            chunks = [
                Chunk(row.page, row.page_label, (row.heading,) if row.heading else (), row.text)
                for row in tx.all(own)
            ]
            segment = build_segment(stem_of(material.name), chunks, material.language)
            tx.put(segments, material_id=material.id, **segment._asdict())
            preferences.put(tx, catalogue.VERSION, new_id())
    reread.start_if_due(tx)
    linking.start(tx)
    done, total = embedding.progress(tx, embedding.model_name(settings))
    if done < total and embedding.is_on(settings):
        embedding.start(tx)
