"""The stored collection: finding wines, and changing them through the journal."""
