"""Grocery's pages. A search or a list goes in the address, so Back works."""

from steward.grocery.pages import household, products, shopping_list, sql, stores
from steward.grocery.products.prices import dollars
from steward.serving.pages.section import Section

SECTION = Section(
    "grocery",
    __package__,
    [*products.ROUTES, *shopping_list.ROUTES, *household.ROUTES, *sql.ROUTES, *stores.ROUTES],
    card=stores.card,
    filters={"dollars": dollars},
)
