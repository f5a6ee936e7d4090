"""Writing Steward into assistants' config files."""
