"""Shopping lists and recipes, as people write them."""
