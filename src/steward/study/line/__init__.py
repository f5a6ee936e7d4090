"""The input line: its commands, its parser and its completions."""
