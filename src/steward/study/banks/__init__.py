"""Reading the questions and cards that other programs wrote."""
