"""The pages that a chat may show."""

from steward.grocery.pages import SECTION
from steward.grocery.pages.shopping_list import query_for
from steward.serving.views.declaration import ChatView, Views

VIEWS = Views(
    SECTION,
    [
        ChatView("search", "/grocery"),
        ChatView("basket", "/grocery/list", "find_products", query_for),
        ChatView("label", "/grocery/products/{product_id}", "get_product"),
    ],
    description="basket, to shop from, takes and gives what find_products does; label takes product_id.",
    paths=["/grocery", "/grocery/list", "/grocery/products/*", "/grocery/household*", "/grocery/stores"],
)
