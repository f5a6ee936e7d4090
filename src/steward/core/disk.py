"""Private folders, and files that are replaced whole."""

import errno
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from steward.core.errors import StewardError
from steward.core.i18n.messages import _


def folder_in(variable: str, *default: str) -> Path:
    """The folder that a variable names, or else the default below the home folder."""
    return Path(os.environ.get(variable) or Path.home().joinpath(*default)).expanduser().absolute()


def private_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & 0o077:
            folder.chmod(0o700)
    except OSError as error:
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            _("Cannot use the folder {folder}: {reason}.", folder=folder, reason=error.strerror),
            "Set STEWARD_HOME to a folder of your own.",
            page=_("Ask the server's operator."),
        ) from error
    return folder


def read_bytes(path: Path) -> bytes:
    """Empty if there is no file."""
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""


def read_json_or_toml(path: Path) -> str:
    """The text, with its own line ends. Both formats are Unicode, so other bytes are a ValueError."""
    content = read_bytes(path)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8") from None


def write_text(
    path: Path, text: str, *, backup_suffix: str | None = None, private: bool = False
) -> Path | None:
    """Store the text as plain UTF-8, which every program reads. Returns the copy of the old file, if any."""
    backup = None
    with replacing(path, private=private) as draft:
        draft.write(text.encode())
        if backup_suffix and path.exists():
            backup = path.with_name(path.name + backup_suffix)
            with replacing(backup, private=True) as copy:
                copy.write(path.read_bytes())
    return backup


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes `path`'s place once it is whole and on disk.

    A link stays a link, and an old file's owner stays. So do its permissions, unless the file must be
    `private`. A new file is private.
    """
    path = Path(os.path.realpath(path))
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise PermissionError(13, "it is read-only" if path.is_file() else "it is no ordinary file")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(prefix=f".{path.name[:100]}.", suffix=".new", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as draft:
            yield draft
            draft.flush()
            os.fsync(handle)
        if path.exists():
            if not private:
                shutil.copymode(path, name)
            # Under sudo, the file would otherwise become root's.
            with suppress(OSError, LookupError, AttributeError):
                shutil.chown(name, path.stat().st_uid, path.stat().st_gid)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def is_out_of_room(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
