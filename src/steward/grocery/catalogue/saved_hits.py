"""Building a catalogue from a file of saved hits, one JSON object a line."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from steward.core.decoding import decode, with_plain_line_ends
from steward.core.errors import StewardError
from steward.core.text import clip
from steward.grocery.catalogue.builder import Builder, building
from steward.grocery.catalogue.reader import Catalogue
from steward.grocery.catalogue.snapshots import Snapshots
from steward.grocery.products.hits import Hit, hit_reader, read_hit

_LINES_PER_REPORT = 1000
_LINES_NAMED = 5
_REMARKS = (b"#", b"//", b"```")
_SNIFFED_BYTES = 65_536


def load_hits(
    snapshots: Snapshots, store: str, file: BinaryIO, progress: Callable[[], None], warning: str = ""
) -> Catalogue:
    broken: list[int] = []

    def hits_by_line() -> Iterator[Hit]:
        for number, line in enumerate(_lines(file), 1):
            if number % _LINES_PER_REPORT == 0:
                progress()
            if not line.isspace() and not line.startswith(_REMARKS):
                if (hit := _hit_on(line)) is None:
                    broken.append(number)
                yield hit or {}

    with building(snapshots, store) as builder:
        builder.add(_hits_of_document(file) or hits_by_line())
        if not builder.count:
            raise _nothing_found(builder)
        named = ", ".join(map(str, broken[:_LINES_NAMED])) + (", …" if broken[_LINES_NAMED:] else "")
        warnings = filter(None, [warning, f"No JSON object on line {named}." if broken else ""])
        return builder.publish("file", builder.count + builder.unusable, warnings)


def _hits_of_document(file: BinaryIO) -> list[Hit]:
    """People also save hits as one JSON array, or as the search service's whole reply."""
    first = _hit_on(file.readline(_SNIFFED_BYTES)) or {}
    file.seek(0)
    if "productName" in first:
        return []
    document = _parsed(file.read())
    file.seek(0)
    with suppress(LookupError, TypeError):
        if isinstance(document, dict):
            document = [hit for result in document.get("results", [document]) for hit in result["hits"]]
        return [read_hit(record) for record in document] if isinstance(document, list) else []
    return []


def _lines(file: BinaryIO) -> Iterable[bytes]:
    """UTF-8 with ordinary line ends is streamed. Other files are converted whole."""
    start = file.read(_SNIFFED_BYTES)
    file.seek(0)
    if b"\0" not in start[:100] and b"\n" in start:
        return file
    return with_plain_line_ends(decode(file.read()).text).encode().splitlines(keepends=True)


def _hit_on(line: bytes) -> Hit | None:
    try:
        return hit_reader().validate_json(line)
    except ValueError:
        # The slower way also takes a byte-order mark, Windows' encoding, and half of a surrogate pair.
        record = _parsed(line)
    return read_hit(record) if isinstance(record, dict) else None


def _parsed(content: bytes) -> Any:
    try:
        return json.loads(decode(content).text.strip().rstrip(","), strict=False)
    except (ValueError, RecursionError, StewardError):
        return None


def _nothing_found(builder: Builder) -> StewardError:
    if others := [clip(store, 10) for store, _ in builder.other_stores.most_common(10) if store]:
        return StewardError(
            "NOT_FOUND",
            f"The file has no product of store {builder.store}. Load one that it has: {', '.join(others)}.",
        )
    return StewardError(
        "VALIDATION_ERROR",
        f"The file has no product of store {builder.store}. It must be JSON Lines: one search hit on each "
        "line, with productId, productName and storeNumber (or soldAtStores).",
    )
