"""The program that parses a file, apart from the server, which a bad file therefore cannot hang or crash.

Arguments: the format, megabytes of memory, seconds, then the pages to draw, if any. The file comes on stdin,
and JSON leaves on stdout. It imports only that format's reader, since it starts once per file.
"""

import json
import sys
from contextlib import suppress
from typing import Any


def main(kind: str, megabytes: int, seconds: int, *to_draw: int) -> dict[str, Any]:
    content = sys.stdin.buffer.read()
    _cap(megabytes, seconds)
    if kind == "pdf":
        from steward.study.documents.pdf import reader

        return reader.read(content, seconds, to_draw)
    from steward.study.documents import office

    return office.read(kind, content)


def _cap(megabytes: int, seconds: int) -> None:
    """The parent keeps the time. The cap on it here ends a child whose parent was killed."""
    if sys.platform != "win32":
        import resource

        caps = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_CPU: seconds + 1,
            resource.RLIMIT_AS: megabytes * 10**6,
        }
        for limit, value in caps.items():
            # A cap that the system has set lower already cannot be raised, and must not cost the others.
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (value, value))


if __name__ == "__main__":
    sys.stdout.write(json.dumps(main(sys.argv[1], *map(int, sys.argv[2:]))))
