"""Cellar's pages."""

from steward.cellar.pages import adding, advice, charts, collection, files, history, racks, wine, wording
from steward.serving.pages.section import Section

SECTION = Section(
    "cellar",
    __package__,
    [route for part in (collection, adding, wine, racks, advice, files, history) for route in part.ROUTES],
    card=collection.card,
    filters=wording.FILTERS | charts.FILTERS,
)
