"""A PDF as PDFium gives it, before it is laid out."""

from dataclasses import dataclass, field

from steward.study.documents.tables import Grid


@dataclass
class RawPage:
    text: str
    heights: list[float]
    """Of each line's letters. Not measured where an outline names the headings."""
    label: str
    is_scan: bool
    tables: list[Grid] = field(default_factory=list)
    has_figure: bool = False


@dataclass
class RawPdf:
    pages: list[RawPage]
    outline: list[tuple[int, int, str]]
    """Each entry's page index, level and title."""
    tables_unread_from: int | None = None
