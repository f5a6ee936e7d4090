"""The database: its two back ends, its owners, and the small stores that all apps share."""
