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

    def __iter__(self) -> Iterator[str]:
        count = 0
        while piece := self._file.read(_BYTES_AT_ONCE):
            # Where characters take several bytes each, a newline's byte is no place to cut.
            piece += self._file.read() if b"\0" in piece[:100] else self._file.readline()
            # The blank lines make a refusal name the line of the file, and not that of the piece.
            decoded = decode(b"\n" * count + piece, self._encoding or self.guess.assumed)
            if decoded.assumed:
                self.guess = replace(decoded, text="")
            lines = with_plain_line_ends(decoded.text[count:]).removesuffix("\n").split("\n")
            count += len(lines)
            yield from lines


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
        if not builder.count:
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
