"""An app's pages inside an assistant's chat, drawn by the same handlers and templates."""
