"""Preparing for an exam: what it covers, how much of that is known, and each day's work."""
