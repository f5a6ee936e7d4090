"""Grocery: the catalogue of a Wegmans store."""

from steward.core.i18n.messages import _
from steward.core.manifest import Manifest

MANIFEST = Manifest(
    package=__name__,
    name="grocery",
    title=_("Grocery"),
    summary="Look up aisles, prices and labels in a Wegmans store.",
    colours=("#2c6237", "#9ad0a0"),
    icon="M3 10h18l-2 10H5zM7.5 10L11 4M16.5 10L13 4M10 14v2.5M14 14v2.5",
    views="pages.chat:VIEWS",
    settings="settings:GrocerySettings",
    samples="samples:fill",
    demo_settings=lambda nowhere: {"wegmans_url": nowhere, "algolia_url": nowhere},
    home_position=4,
)
