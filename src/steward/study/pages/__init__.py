"""Study's pages: the notebook, materials, cards, history and weak topics."""

from steward.core.i18n.messages import _
from steward.serving.pages.section import Section
from steward.study.library.catalogue import DEFAULT_CATEGORY
from steward.study.pages import citations, history, materials, notebook, practice
from steward.study.results import AUTHORS

SECTION = Section(
    "study",
    __package__,
    [*notebook.ROUTES, *materials.ROUTES, *practice.ROUTES, *history.ROUTES],
    card=practice.card,
    filters={
        "cited_address": citations.address,
        "with_citations": citations.with_citations,
        "with_sources_cited": citations.with_sources_cited,
        "prose": citations.prose,
        "with_quote_marked": citations.with_quote_marked,
        "author": lambda name: AUTHORS.get(name, name),
        "category": lambda name: _("no category") if name == DEFAULT_CATEGORY else name,
    },
    translated=True,
)
