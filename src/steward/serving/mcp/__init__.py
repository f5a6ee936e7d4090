"""An app as an MCP server."""
