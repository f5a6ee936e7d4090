"""Results as a person reads them."""

from collections.abc import Iterable

from steward.cellar.amounts import money_text
from steward.serving.terminal import Json, note


def money(amount: float | None, currency: str | None) -> str | None:
    return None if amount is None else money_text(amount, currency or "")


def window(wine: Json) -> str | None:
    """A guessed window is marked with a tilde."""
    start, end = wine["drink_window_start"], wine["drink_window_end"]
    mark = "~" if any(field.startswith("drink_window") for field in wine["guessed"]) else ""
    return f"{mark}{start or ''}–{end or ''}" if start or end else None


def aside(entry: Json) -> str | None:
    """An import keeps the merchant in the notes too."""
    texts = dict.fromkeys(entry[part] for part in ("merchant", "company", "notes"))
    return "; ".join(filter(None, texts)) or None


def notes(texts: Iterable[str | None]) -> None:
    for text in filter(None, texts):
        note(text)


def how_to_undo(result: Json) -> None:
    if result["change_id"]:
        note(f"To take it back: steward cellar undo {result['change_id']}")
