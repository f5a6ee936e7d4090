"""Study's pages: today's work, the notebook, materials, cards, questions, history and weak topics."""

from steward.core.i18n.messages import _, joined
from steward.serving.pages.section import Section
from steward.study.library.catalogue import DEFAULT_CATEGORY
from steward.study.pages import citations, history, materials, notebook, planning, practice, questions
from steward.study.results import AUTHORS

SECTION = Section(
    "study",
    __package__,
    [
        route
        for each in (planning, notebook, materials, practice, questions, history)
        for route in each.ROUTES
    ],
    card=practice.card,
    filters={
        "cited_address": citations.address,
        "with_citations": citations.with_citations,
        "with_sources_cited": citations.with_sources_cited,
        "prose": citations.prose,
        "with_quote_marked": citations.with_quote_marked,
        "author": lambda names: joined(
            *(AUTHORS.get(name, name) for name in names.split(", ")), separator=", "
        ),
        "category": lambda name: _("no category") if name == DEFAULT_CATEGORY else name,
    },
    translated=True,
)
