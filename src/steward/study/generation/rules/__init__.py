"""What can honestly be made with no language model."""
