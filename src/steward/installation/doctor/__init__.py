"""`steward doctor`: checking the set-up, with a fix for each failure."""
