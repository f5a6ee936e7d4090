"""Taking files in: reading, indexing and storing them."""
