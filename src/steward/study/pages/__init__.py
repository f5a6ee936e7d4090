"""Study's pages: the notebook, materials, cards, history and weak topics."""

from steward.serving.pages.section import Section
from steward.study.pages import citing, materials, notebook, practice, results, wording

SECTION = Section(
    "study",
    __package__,
    [*notebook.ROUTES, *materials.ROUTES, *practice.ROUTES, *results.ROUTES],
    card=practice.card,
    filters={
        "cited_address": citing.address,
        "with_citations": citing.with_citations,
        "with_quote_marked": citing.with_quote_marked,
        "with_noun": wording.with_noun,
    },
    translated=True,
)
