"""Study's pages: the notebook, materials, cards, history and weak topics."""

from steward.serving.pages.section import Section
from steward.study.pages import citations, history, materials, notebook, practice, wording

SECTION = Section(
    "study",
    __package__,
    [*notebook.ROUTES, *materials.ROUTES, *practice.ROUTES, *history.ROUTES],
    card=practice.card,
    filters={
        "cited_address": citations.address,
        "with_citations": citations.with_citations,
        "with_quote_marked": citations.with_quote_marked,
        "with_noun": wording.with_noun,
    },
    translated=True,
)
