"""The backup file: a zip of a manifest, a file of JSON lines for each table, and the uploads.

docs/backup.md describes the format. Nothing in it is ever unpacked under a name of its own choosing.
"""

import base64
import hashlib
import json
import math
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any, Literal

import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel, Field

from steward.backup import rows
from steward.backup.rows import Record
from steward.core.calls.files import MEGABYTE
from steward.core.storage.ownership import Moment

FORMAT = 1
MANIFEST = "manifest.json"
LARGEST_INLINE = 16_000
# Neither database stores a larger value.
LARGEST_VALUE = 1_000 * MEGABYTE


class Manifest(BaseModel):
    kind: Literal["steward-backup"] = "steward-backup"
    format: int = Field(default=FORMAT, ge=1, le=FORMAT)
    revision: str = Field(max_length=40)
    """The last migration that had run, which says what columns the rows have."""
    steward: str = Field(max_length=40)
    created_at: AwareDatetime
    user: str = Field(max_length=200)
    user_id: str = Field(max_length=200)
    rows: dict[str, int]


class Writer:
    def __init__(self, file: IO[bytes], scratch: Path) -> None:
        self._scratch = scratch
        self._zip = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED)

    def close(self) -> None:
        self._zip.close()

    def add_manifest(self, manifest: Manifest) -> None:
        self._zip.writestr(MANIFEST, manifest.model_dump_json(indent=1))

    def add_table(self, name: str, records: Iterable[Record]) -> None:
        # A zip takes one member at a time, and the uploads go in as they come.
        with tempfile.TemporaryFile(dir=self._scratch) as lines:
            for record in records:
                lines.write(json.dumps(record, ensure_ascii=False, default=self._encoded).encode() + b"\n")
            lines.seek(0)
            with self._zip.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
                shutil.copyfileobj(lines, member)

    def _encoded(self, value: bytes | date) -> object:
        if isinstance(value, date):
            return value.isoformat()
        if len(value) <= LARGEST_INLINE:
            return {"base64": base64.b64encode(value).decode()}
        name = f"files/{hashlib.sha256(value).hexdigest()}"
        if name not in self._zip.NameToInfo:
            self._zip.writestr(name, value, zipfile.ZIP_STORED)
        return {"file": name}


class Reader:
    """Damage shows as a ValueError, or as one of zipfile's own errors."""

    def __init__(self, file: IO[bytes]) -> None:
        self._zip = zipfile.ZipFile(file)
        self.unpacked_size = sum(member.file_size for member in self._zip.infolist())
        # Safari unpacks what it downloads, and packing that again puts everything in a folder.
        members = {member.filename.replace("\\", "/"): member for member in self._zip.infolist()}
        folders = [name.removesuffix(MANIFEST) for name in members if name.rpartition("/")[2] == MANIFEST]
        top = folders[0] if len(folders) == 1 else ""
        self._members = {name.removeprefix(top): member for name, member in members.items()}
        self.description = _parsed(self._whole(MANIFEST, MEGABYTE), "its manifest")

    def table(self, table: sa.Table, expected: int) -> Iterator[Record]:
        kinds, count = rows.kinds(table), 0
        with self._open(f"tables/{table.name}.jsonl") as lines:
            while line := lines.readline(LARGEST_VALUE):
                if line.isspace():
                    continue
                count += 1
                record = _parsed(line, f"row {count} of {table.name}")
                if not isinstance(record, dict) or record.keys() != kinds.keys():
                    raise ValueError(f"row {count} of {table.name} has the wrong columns")
                try:
                    yield {name: self._decoded(name, record[name], kind) for name, kind in kinds.items()}
                except (ValueError, TypeError) as error:
                    raise ValueError(f"row {count} of {table.name}: {error}") from None
        if count != expected:
            raise ValueError(f"{table.name} has {count} rows of {expected}")

    def _decoded(self, column: str, value: Any, kind: sa.types.TypeEngine[Any]) -> Any:
        """SQLite would store anything, so each value is held to what PostgreSQL takes."""
        match kind, value:
            case _, None:
                return None
            case Moment(), str() if (moment := datetime.fromisoformat(value)).tzinfo:
                return moment
            case sa.Date(), str():
                return date.fromisoformat(value)
            case sa.LargeBinary(), {"base64": str(text)}:
                return base64.b64decode(text, validate=True)
            case sa.LargeBinary(), {"file": str(name)}:
                content = self._whole(name, LARGEST_VALUE)
                if name != f"files/{hashlib.sha256(content).hexdigest()}":
                    raise ValueError("a file does not match its checksum")
                return content
            case sa.JSON() | sa.String(), str() if "\0" not in value:
                return value
            case sa.Boolean(), bool():
                return value
            case sa.Integer(), int() if abs(value) < 2**63:
                return value
            case sa.Float(), int() | float() if math.isfinite(value):
                return value
        raise ValueError(f"{column} is no {kind}")

    def _whole(self, name: str, limit: int) -> bytes:
        with self._open(name) as member:
            size = self._members[name].file_size
            if size > limit:
                raise ValueError(f"{name[:80]} is too large")
            # With no size, zipfile would unpack all there is before it looks at the stated length.
            return member.read(size + 1)

    def _open(self, name: str) -> IO[bytes]:
        member = self._members.get(name)
        if member is None:
            raise ValueError(f"it has no {name[:80]}")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
            raise ValueError(f"{name[:80]} is packed in another way, or with a password")
        return self._zip.open(member)


def _parsed(content: bytes, what: str) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        raise ValueError(f"{what} is no JSON") from None
