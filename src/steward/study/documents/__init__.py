"""From bytes to pages, passages, sentences and words."""
