"""What the configured language model writes."""
