"""One client's config file, of which only Steward's entries ever change."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from steward.core.decoding import with_plain_line_ends
from steward.core.disk import read_json_or_toml, write_text
from steward.core.errors import StewardError
from steward.installation.clients import jsonc, toml
from steward.installation.clients.known import Client

Entry = dict[str, Any]

BACKUP_SUFFIX = ".steward-backup"


class ConfigFile:
    def __init__(self, client: Client, path: Path | None = None) -> None:
        self.client = client
        self.path = path or client.file()
        self._syntax = toml if client.syntax == "toml" else jsonc
        try:
            self._saved = read_json_or_toml(self.path)
            self._text = with_plain_line_ends(self._saved)
            self._data = self._syntax.parse(self._text)
        except OSError as error:
            raise self._refusal(f"cannot be read ({error.strerror})", "Check it") from None
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"cannot be parsed ({error})") from None
        if not isinstance(self._data, dict):
            raise self._refusal("holds no settings")
        if not isinstance(self._data.get(client.key) or {}, dict):
            raise self._refusal(f"has a {client.key} that is no table of servers")

    @property
    def servers(self) -> dict[str, Any]:
        return self._data.get(self.client.key) or {}

    def complaint(self) -> StewardError | None:
        """Why the client would refuse a file that we can read."""
        try:
            if self.client.syntax == "json" and self._text.strip():
                json.loads(self._text)
        except json.JSONDecodeError as error:
            return StewardError(
                "VALIDATION_ERROR",
                f"{self.client.title} reads plain JSON only.",
                f"Remove the comment or the extra comma near line {error.lineno} of {self.path}.",
            )
        return None

    def change(self, entries: Mapping[str, Entry | None]) -> Path | None:
        """Store these entries, where None removes one. Returns the copy of the old file, if there was one."""
        text, key = self._text, self.client.key
        removed = [name for name, entry in entries.items() if entry is None]
        wanted = {name: entry for name, entry in {**self.servers, **entries}.items() if name not in removed}
        try:
            for name, entry in entries.items():
                if entry is None:
                    text = self._syntax.remove(text, [key, name])
                else:
                    text = self._merged(text, [], self._syntax.parse(text), {key: {name: entry}})
            after = self._syntax.parse(text)
        except ValueError:
            after = None
        # Compared as text, since NaN equals nothing.
        if after is None or _canonical({key: {}} | after) != _canonical(self._data | {key: wanted}):
            raise self._refusal(
                "is laid out in a way that Steward cannot edit", "Edit it with --print's help"
            )
        return self._store(text)

    def _merged(self, text: str, path: list[str], old: Entry, new: Entry) -> str:
        for name, value in new.items():
            if isinstance(value, dict) and isinstance(old.get(name), dict):
                text = self._merged(text, [*path, name], old[name], value)
            elif name not in old or old[name] != value:
                text = self._syntax.put(text, [*path, name], value)
        return text

    def _store(self, text: str) -> Path | None:
        if 2 * self._saved.count("\r\n") > self._saved.count("\n"):
            text = text.replace("\n", "\r\n")
        try:
            if read_json_or_toml(self.path) != self._saved:
                raise self._refusal("was saved by another program just now", "Run this again")
            return write_text(self.path, text, backup_suffix=BACKUP_SUFFIX)
        except OSError as error:
            raise self._refusal(
                f"cannot be written ({error.strerror})", "Make it writable, or edit it with --print's help"
            ) from None

    def _refusal(self, cause: str, remedy: str = "Correct it, and run this again") -> StewardError:
        return StewardError("VALIDATION_ERROR", f"{self.path} {cause}.", f"It is unchanged. {remedy}.")


def as_text(client: Client, entries: Mapping[str, Entry]) -> str:
    """A file that holds these entries alone."""
    if client.syntax == "toml":
        return "\n".join(toml.put("", [client.key], {name: entry}) for name, entry in entries.items())
    return jsonc.put("", [client.key], entries)


def _canonical(data: Entry) -> str:
    return json.dumps(data, sort_keys=True, default=str)
