"""Generating tests, cards and summaries: by rules, or by the configured language model."""
