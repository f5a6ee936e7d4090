"""A wine's fields as a form holds them."""

from steward.cellar.names import size_text
from steward.core.calls.service import Json
from steward.serving.pages.page import Page

FIELDS = (
    "name", "winery", "vintage", "non_vintage", "price", "currency", "bottle_size", "wine_type", "grapes",
    "region", "country", "drink_window_start", "drink_window_end", "food_pairings", "photo_url", "notes",
)  # fmt: skip
PURCHASE = ("quantity", "status", "merchant", "purchase_date", "expected_on")


def values_of(wine: Json) -> dict[str, str]:
    """From a stored wine, or from one that was made out."""
    values = {name: _as_text(wine.get(name)) for name in (*FIELDS, *PURCHASE)}
    if wine.get("bottle_size_ml") and not values["bottle_size"]:
        values["bottle_size"] = size_text(wine["bottle_size_ml"])
    return values


def changed(page: Page) -> dict[str, str | None]:
    """The fields that differ from what the form was drawn with, so that an untouched guess stays a guess."""
    return {name: page.text(name) for name in FIELDS if _words(page, name) != _words(page, f"was_{name}")}


def _words(page: Page, name: str) -> str | None:
    # A browser drops the line breaks of a one-line field.
    text = page.text(name)
    return text and (text if name.endswith("notes") else text.replace("\n", ""))


def _as_text(value: object) -> str:
    match value:
        case None | False:
            return ""
        case True:
            return "true"
        case float():
            # Three decimals would be taken for thousands.
            return f"{value:.2f}" if round(value, 2) == value else f"{value:.4f}"
        case list():
            return ", ".join(value)
        case dict():
            return str(value["name"])
    return str(value)
