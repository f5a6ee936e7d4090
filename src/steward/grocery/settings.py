"""Grocery's settings."""

from typing import Annotated, Literal

from pydantic import Field

from steward.core.settings import Settings
from steward.core.settings.types import WebAddress, Words


class GrocerySettings(Settings):
    wegmans_url: WebAddress = Field("https://www.wegmans.com", description="The Wegmans site.")
    algolia_url: WebAddress | None = Field(
        None, description="The search service, in place of Algolia's hosts."
    )
    algolia_fallback_urls: Words = Field((), description="Where to turn when `algolia_url` fails.")
    algolia_index: Literal["auto", "products", "products_v2"] = Field(
        "auto", description="The product index. `auto` tries `products`, then `products_v2`."
    )
    algolia_filter: Annotated[str, Field(pattern=r"\{store\}")] | None = Field(
        None, description="The filter for one store's products, with `{store}` for its number."
    )
    grocery_avoid: Words = Field((), description="Allergens that `find_products` always avoids.")
    grocery_query_seconds: float = Field(3, gt=0, le=40, description="The deadline of one SQL query.")
    grocery_retry_seconds: float = Field(
        1, ge=0, description="The first pause after a failed request to Wegmans. Each next one doubles."
    )
