"""Steward on this computer: assistants, extras, the login service and the doctor."""
