"""What is read and written inside one transaction."""
