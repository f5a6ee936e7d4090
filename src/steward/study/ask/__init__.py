"""Running an input line: the answer, the commands, and the notebook that keeps them."""
