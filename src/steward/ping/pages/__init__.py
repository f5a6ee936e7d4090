"""Ping's pages: the inbox, agents, the queue, devices and history."""

from steward.core.i18n.messages import _
from steward.ping.pages import agents, devices, inbox, queue
from steward.ping.results import Ping, Quota
from steward.serving.pages.section import Section

SECTION = Section(
    "ping",
    __package__,
    [*inbox.ROUTES, *agents.ROUTES, *queue.ROUTES, *devices.ROUTES],
    card=inbox.card,
    filters={
        "sender": lambda ping: Ping.model_validate(ping).sender or _("An agent"),
        "gist": lambda ping: Ping.model_validate(ping).gist,
        "is_refused_with_words": lambda ping: Ping.model_validate(ping).is_refused_with_words,
        "renders_whole": inbox.renders_whole,
        "quota": Quota.model_validate,
    },
)
