"""A user's materials: their names and their contents."""
