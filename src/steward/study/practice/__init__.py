"""Saved tests and cards: taking, reviewing and exporting them, and seeing what to reread."""
