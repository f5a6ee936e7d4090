"""Label photos. One is kept for each wine, scaled down and without metadata such as its position."""

import io

from sqlalchemy import select

from steward.cellar.collection.journal import Change
from steward.cellar.tables import photos
from steward.core.ai.pictures import open_picture
from steward.core.calls.files import MEGABYTE
from steward.core.errors import StewardError
from steward.core.storage.database import Row, Transaction

MAX_MEGABYTES = 20
LONGEST_SIDE = 1600


def prepared(content: bytes) -> bytes:
    if len(content) > MAX_MEGABYTES * MEGABYTE:
        raise StewardError("TOO_LARGE", f"That photo has over {MAX_MEGABYTES} MB.", "Scale it down.")
    picture, jpeg = open_picture(content), io.BytesIO()
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    picture.save(jpeg, "JPEG", quality=92, comment=b"")
    return jpeg.getvalue()


def keep(change: Change, wine_id: str, jpeg: bytes) -> None:
    for earlier in change.tx.scalars(select(photos.c.id).where(photos.c.wine_id == wine_id)):
        change.delete(photos, earlier)
    change.insert(photos, wine_id=wine_id, media_type="image/jpeg", content=jpeg)


def of_wine(tx: Transaction, wine_id: str) -> Row | None:
    return tx.first(select(photos).where(photos.c.wine_id == wine_id).order_by(photos.c.created_at.desc()))
