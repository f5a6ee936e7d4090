"""Building a catalogue from a file of saved hits, one JSON object a line."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, BinaryIO

from steward.core.decoding import Decoded, decode, with_plain_line_ends
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.text import clip
from steward.grocery.catalogue.builder import Builder, building
from steward.grocery.catalogue.reader import Catalogue
from steward.grocery.catalogue.snapshots import Snapshots
from steward.grocery.products.hits import Hit, hit_reader, read_hit

MAX_LINE_BYTES = 25_000_000
"""A whole search reply may be one line, and takes about 5 MB."""

_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"BZh9", b"7z\xbc\xaf")
_LINES_PER_REPORT = 1000
_LINES_NAMED = 5
_FORMAT = (
    "It must be JSON Lines: one search hit on each line, with productId, productName and storeNumber "
    "(or soldAtStores)."
)
_REMARKS = ("#", "//", "```")
_BYTES_AT_ONCE = 2_000_000
"""A whole store's hits take 150 MB, and several times that as text."""


class Lines:
    """A file's lines. One that is too large to decode at once is decoded in pieces that end with a line."""

    def __init__(self, file: BinaryIO, encoding: str | None = None) -> None:
        self.guess = Decoded("", None)
        """Which encoding was assumed, for the lines so far."""
        self._file = file
        self._encoding = encoding
        self._settled: str | None = None

    def __iter__(self) -> Iterator[str]:
        count = 0
        while piece := self._file.read(_BYTES_AT_ONCE):
            if not count and piece.startswith(_ARCHIVES):
                raise StewardError(
                    "VALIDATION_ERROR", "The file is compressed.", "Unpack it first.", field="file"
                )
            piece += self._rest_of_line(piece, count)
            # Where characters take several bytes each, a newline's byte is no place to cut.
            if b"\0" in piece[:100] or b"\n" not in piece:
                piece += self._file.read()
            lines = with_plain_line_ends(self._text_of(piece, count)).removesuffix("\n").split("\n")
            count += len(lines)
            yield from lines

    def _rest_of_line(self, piece: bytes, lines_before: int) -> bytes:
        room = MAX_LINE_BYTES - len(piece.rpartition(b"\n")[2])
        rest = self._file.readline(room + 1)
        if len(rest.removesuffix(b"\n")) > room and b"\r" not in rest:
            number = lines_before + piece.count(b"\n") + 1
            raise StewardError(
                "TOO_LARGE",
                f"Line {number} is longer than {MAX_LINE_BYTES // 1_000_000} MB.",
                "Save the hits as JSON Lines, one on each line.",
                field="file",
            )
        return rest

    def _text_of(self, piece: bytes, lines_before: int) -> str:
        """The first piece that is not plain ASCII settles the encoding."""
        if self._settled or (lines_before and piece.isascii()):
            with suppress(UnicodeError):
                return piece.decode(self._settled or "ascii")
        # The blank lines make a refusal name the line of the file, and not that of the piece.
        decoded = decode(b"\n" * lines_before + piece, self._encoding or self.guess.assumed)
        self._settled = None if piece.isascii() else decoded.encoding
        if decoded.assumed:
            self.guess = replace(decoded, text="")
        return decoded.text[lines_before:]


def load_hits(
    snapshots: Snapshots, store: str, lines: Iterable[str], progress: Callable[[], None], warning: str = ""
) -> Catalogue:
    broken: list[int] = []

    def hits_by_line(lines: Iterable[str]) -> Iterator[Hit]:
        for number, line in enumerate(lines, 1):
            if number % _LINES_PER_REPORT == 0:
                progress()
            if line.strip() and not line.startswith(_REMARKS):
                if (hit := _hit_on(line)) is None:
                    broken.append(number)
                yield hit or {}

    rest = iter(lines)
    first = next(rest, "")
    with building(snapshots, store) as builder:
        if "productName" in (_hit_on(first) or {}):
            builder.add(hits_by_line(chain([first], rest)))
        else:
            whole = [first, *rest]
            builder.add(_hits_of_document("\n".join(whole)) or hits_by_line(whole))
        if not (builder.count or builder.too_deep):
            raise _nothing_found(builder)
        named = ", ".join(map(str, broken[:_LINES_NAMED])) + (", …" if broken[_LINES_NAMED:] else "")
        unread = _("No JSON object on line {lines}.", lines=named) if broken else ""
        return builder.publish("file", builder.count + builder.unusable, [warning, unread])


def _hits_of_document(text: str) -> list[Hit]:
    """People also save hits as one JSON array, or as the search service's whole reply."""
    document = _parsed(text)
    with suppress(LookupError, TypeError):
        if isinstance(document, dict):
            document = [hit for result in document.get("results", [document]) for hit in result["hits"]]
        return [read_hit(record) for record in document] if isinstance(document, list) else []
    return []


def _hit_on(line: str) -> Hit | None:
    try:
        return hit_reader().validate_json(line)
    except ValueError:
        # The slower way also takes a stray byte-order mark, a last comma and half of a surrogate pair.
        record = _parsed(line)
    return read_hit(record) if isinstance(record, dict) else None


def _parsed(text: str) -> Any:
    try:
        return json.loads(text.lstrip("\ufeff").strip().rstrip(","), strict=False)
    except (ValueError, RecursionError):
        return None


def _nothing_found(builder: Builder) -> StewardError:
    if others := [clip(store, 10) for store, _ in builder.other_stores.most_common(10) if store]:
        return StewardError(
            "NOT_FOUND",
            f"The file has no product of store {builder.store}.",
            f"Load one that it has: {', '.join(others)}.",
            field="storeNumber",
        )
    return StewardError(
        "VALIDATION_ERROR",
        f"The file has no product of store {builder.store}.",
        _FORMAT,
        page="It must be JSON Lines, with one search hit on each line.",
        field="file",
    )
