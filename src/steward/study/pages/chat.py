"""The pages that a chat may show."""

from steward.serving.views.declaration import ChatView, Views
from steward.study.pages import SECTION

VIEWS = Views(
    SECTION,
    [
        ChatView("today", "/study/today", "get_today"),
        ChatView("add_files", "/study/materials"),
        ChatView("add_questions", "/study/questions"),
        ChatView("cards", "/study/cards", "due_cards"),
        ChatView("test", "/study/history/{id}/test", "take_test"),
        ChatView(
            "page", "/study/materials/read", "get_page", lambda given: given | {"file": given["filename"]}
        ),
    ],
    description="cards takes due_cards' arguments; test takes id; page takes filename, page and quote.",
    paths=[
        "/study/today*",
        "/study/coverage",
        "/study/materials",
        *(f"/study/materials/{each}" for each in ("upload", "paste", "delete", "search", "read", "picture")),
        "/study/questions*",
        "/study/cards*",
        "/study/pictures/*",
        "/study/history/{id}/test",
        "/study/weak*",
    ],
    scripts=["cards.js", "exam.js"],
)
