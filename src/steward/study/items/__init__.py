"""Questions and cards: their evidence, and the checks that they must pass."""
