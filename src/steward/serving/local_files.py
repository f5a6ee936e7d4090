"""What only stdio and the terminal may do for a caller: use a path, and describe the working folder."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from steward.core.calls.arguments import models_in
from steward.core.calls.files import MEGABYTE, Upload
from steward.core.calls.operation import Operation
from steward.core.disk import is_out_of_room, replacing
from steward.core.errors import StewardError
from steward.core.settings import Settings
from steward.core.text import storable

MAX_FOLDER_FILES = 2_000
MAX_FOLDER_BYTES = 1_000 * MEGABYTE


def file_argument(operation: Operation) -> str | None:
    """The argument that a `path` stands for."""
    for name in ("file", "files"):
        if (field := operation.arguments.model_fields.get(name)) and Upload in models_in(field.annotation):
            return name
    return None


def refuse_path(operation: Operation, arguments: Mapping[str, Any]) -> None:
    if "path" in arguments and (instead := file_argument(operation)):
        raise StewardError(
            "VALIDATION_ERROR",
            "A server cannot open your files.",
            f"Send {instead}, with the content as base64.",
        )


def needs_this_machine(operation: Operation, arguments: Mapping[str, Any]) -> bool:
    return operation.local_defaults is not None or "path" in arguments


def resolve_local_arguments(
    operation: Operation, given: Mapping[str, Any], client: str | None, settings: Settings
) -> dict[str, Any]:
    """The arguments, with `path` read and the operation's local defaults filled in."""
    arguments, limit_mb = dict(given), settings.admin_upload_limit_mb
    if operation.local_defaults:
        defaults = operation.local_defaults(client, settings)
        arguments |= {name: value for name, value in defaults.items() if given.get(name) is None}
    if (name := file_argument(operation)) and (place := arguments.pop("path", None)) is not None:
        if not isinstance(place, str | Path) or not str(place).strip() or "\0" in str(place):
            raise StewardError("VALIDATION_ERROR", "path must be the name of a file on this computer.")
        path = Path(os.path.expanduser(place))  # noqa: PTH111 - Path.expanduser raises on "~lock.pdf"
        if name == "file":
            arguments[name] = _read(path, limit_mb)
        else:
            is_folder = os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            arguments[name] = list(_read_folder(path, limit_mb)) if is_folder else [_read(path, limit_mb)]
    return arguments


def _read(path: Path, limit_mb: int) -> dict[str, Any]:
    shown = storable(str(path))[:300]
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise StewardError("VALIDATION_ERROR", f"{shown} is not an ordinary file.", "Name a file.")
        if size > limit_mb * MEGABYTE:
            raise StewardError(
                "TOO_LARGE",
                f"{shown} has {size / MEGABYTE:,.1f} MB, and the limit is {limit_mb} MB.",
                "Split it.",
            )
        return {"name": storable(path.name), "content": path.read_bytes()}
    except FileNotFoundError:
        raise StewardError("NOT_FOUND", f"There is no file {shown}.", "Give its whole path.") from None
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "its name is broken")
        raise StewardError("VALIDATION_ERROR", f"Cannot read {shown}: {reason}.", "Check the path.") from None


def save(path: Path, content: bytes) -> None:
    """A write that fails leaves no part of a file, and an earlier file as it was."""
    is_new = not os.path.lexists(path)
    try:
        if is_new:
            # It gets the usual permissions, which `replacing` keeps.
            path.touch()
        # /dev/stdout and /dev/fd/N name a stream, even where a file stands behind it.
        is_stream = not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd"))
        with path.open("wb") if is_stream else replacing(path) as file:
            file.write(content)
    except OSError as error:
        if is_new:
            with suppress(OSError):
                path.unlink()
        cause = f"Cannot write {path}: {error.strerror}."
        if is_out_of_room(error):
            raise StewardError(
                "SERVICE_UNAVAILABLE", cause, "Free some space, or name another place."
            ) from None
        raise StewardError("VALIDATION_ERROR", cause, "Check the path, or name another.") from None


def _read_folder(root: Path, limit_mb: int) -> Iterator[dict[str, Any]]:
    """One unreadable file does not stop the others. Hidden files and folders are passed over."""
    paths: list[Path] = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        paths += [Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$"))]
        if len(paths) > MAX_FOLDER_FILES:
            raise StewardError(
                "TOO_LARGE", f"That folder has over {MAX_FOLDER_FILES:,} files.", "Add a part at a time."
            )
    if not paths:
        raise StewardError("VALIDATION_ERROR", "That folder has no files.", "Name another.")
    sizes = (path.stat().st_size for path in paths if path.is_file())
    if sum(size for size in sizes if size <= limit_mb * MEGABYTE) > MAX_FOLDER_BYTES:
        raise StewardError("TOO_LARGE", "That folder holds over 1 GB.", "Add a part at a time.")
    for path in paths:
        try:
            file = _read(path, limit_mb)
        except StewardError as error:
            file = {"name": storable(path.name), "content": b"", "problem": error.message}
        yield file | {"folder": storable("/".join(path.relative_to(root).parent.parts))}
