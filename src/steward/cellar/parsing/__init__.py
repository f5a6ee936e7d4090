"""Parsing a sentence or a label into the fields of a wine."""
