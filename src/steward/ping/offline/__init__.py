"""Ping on a laptop whose server may be out of reach."""
