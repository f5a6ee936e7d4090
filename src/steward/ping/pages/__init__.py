"""Ping's pages: the inbox, the queue, devices and history."""

from steward.core.i18n.messages import _
from steward.ping.pages import devices, inbox, queue
from steward.ping.results import Ping
from steward.serving.pages.section import Section

SECTION = Section(
    "ping",
    __package__,
    [*inbox.ROUTES, *queue.ROUTES, *devices.ROUTES],
    card=inbox.card,
    filters={"sender": lambda ping: Ping.model_validate(ping).sender or _("An agent")},
)
