"""Which store is meant, and getting at its data."""
