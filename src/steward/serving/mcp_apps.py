"""The names of MCP Apps, the extension by which a client shows HTML in its chat."""

EXTENSION = "io.modelcontextprotocol/ui"
MEDIA_TYPE = "text/html;profile=mcp-app"


def shows_views(extensions: object) -> bool:
    """Given the extensions that a client announces."""
    match isinstance(extensions, dict) and extensions.get(EXTENSION):
        case {"mimeTypes": list(types)}:
            return MEDIA_TYPE in types
    return False
