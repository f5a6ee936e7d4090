"""The pages that a chat may show."""

from steward.cellar.pages import SECTION
from steward.serving.views.declaration import ChatView, Views

VIEWS = Views(
    SECTION,
    [
        ChatView("wines", "/cellar", "list_wines"),
        ChatView("wine", "/cellar/wines/{id}", "get_wine"),
        ChatView("racks", "/cellar/racks", "list_cellars"),
        ChatView("rack", "/cellar/racks/{id}", "get_cellar"),
        ChatView("timeline", "/cellar/timeline", "drink_plan"),
        ChatView("statistics", "/cellar/statistics", "cellar_stats"),
        ChatView("import", "/cellar/import"),
        ChatView("add", "/cellar/add"),
    ],
    description="wines takes list_wines' arguments; wine and rack take id. import and add ask for a file.",
    paths=[
        "/cellar",
        "/cellar/wines/*",
        "/cellar/add*",
        "/cellar/racks*",
        "/cellar/timeline*",
        "/cellar/statistics",
        "/cellar/import*",
        "/cellar/history*",
    ],
)
