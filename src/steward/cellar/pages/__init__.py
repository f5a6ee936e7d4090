"""Cellar's pages."""

from steward.cellar.pages import (
    advice,
    charts,
    collection,
    diary,
    files,
    history,
    new_wine,
    racks,
    wine,
    wording,
)
from steward.serving.pages.section import Section

SECTION = Section(
    "cellar",
    __package__,
    [
        route
        for part in (collection, new_wine, wine, racks, advice, diary, files, history)
        for route in part.ROUTES
    ],
    card=collection.card,
    filters=wording.FILTERS | charts.FILTERS,
)
