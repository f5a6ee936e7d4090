"""Grocery's pages. They store nothing but the store, so their forms go in the address, and Back works."""

from steward.grocery.pages import products, shopping_list, sql, stores
from steward.grocery.products.prices import dollars
from steward.serving.pages.section import Section

SECTION = Section(
    "grocery",
    __package__,
    [*products.ROUTES, *shopping_list.ROUTES, *sql.ROUTES, *stores.ROUTES],
    card=stores.card,
    filters={"dollars": dollars},
)
