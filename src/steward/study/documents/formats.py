"""Telling what a file is, by its content as well as its name."""

import re
from pathlib import PurePosixPath
from typing import Literal

from steward.core import decoding
from steward.core.decoding import Decoded, with_plain_line_ends
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, joined
from steward.study.documents.document import tidy

Format = Literal["pdf", "pptx", "docx", "md", "txt", "photo"]
TEXT_FORMATS: tuple[Format, ...] = ("md", "txt")

_BY_ENDING: dict[str, Format] = {
    ".pdf": "pdf",
    ".pptx": "pptx",
    ".docx": "docx",
    **dict.fromkeys((".md", ".markdown"), "md"),
    ".txt": "txt",
    **dict.fromkeys((".jpg", ".jpeg", ".png", ".webp"), "photo"),
}
_OFFICE_ENDINGS = (".doc", ".odp", ".odt", ".pps", ".ppsx", ".ppt", ".rtf", ".key", ".pages")
_OFFICE_STARTS = (b"\xd0\xcf\x11\xe0", b"{\\rtf")
_OFFICE_ARCHIVE = re.compile(rb"PK\x03\x04.*?(\[Content_Types\]|word/|ppt/|opendocument)", re.DOTALL)
_PDF_HEADER = re.compile(rb"(?:^|[\r\n]|\xef\xbb\xbf)\s{0,8}%PDF-\d")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")


def stem_of(name: str) -> str:
    """The name without its ending. "Lecture 2.1" has none."""
    stem, dot, ending = name.rpartition(".")
    return stem if stem and dot + ending.lower() in _BY_ENDING else name


def format_of(name: str, content: bytes) -> Format:
    ending = PurePosixPath(name).suffix.lower()
    start = content[:4096]
    if ending in (".pptx", ".docx") and start.startswith(b"PK"):
        return _BY_ENDING[ending]
    if ending in _OFFICE_ENDINGS or start.startswith(_OFFICE_STARTS) or _OFFICE_ARCHIVE.match(start):
        raise StewardError(
            "VALIDATION_ERROR",
            _("{name} is an old, locked or misnamed office file.", name=name),
            _("Open it, save it as .docx or .pptx or export as PDF, and add that."),
        )
    if not content:
        raise StewardError(
            "VALIDATION_ERROR",
            _("{name} is empty.", name=name),
            _("Check that it was saved or downloaded whole."),
        )
    if start.startswith(b"%PDF-") or (ending == ".pdf" and _PDF_HEADER.search(start[:1024])):
        return "pdf"
    if ending == ".pdf":
        raise StewardError(
            "VALIDATION_ERROR",
            _("{name} is named like a PDF, but its content is not one.", name=name),
            _("Download or export it again."),
        )
    if ending not in _BY_ENDING:
        raise StewardError(
            "VALIDATION_ERROR",
            _("{name} is not a PDF, PowerPoint, Word, Markdown or text file, or a photo.", name=name),
            _("Export it as one."),
        )
    return _BY_ENDING[ending]


def decode(name: str, content: bytes, encoding: str | None) -> Decoded:
    try:
        decoded = decoding.decode(content, encoding)
    except StewardError as error:
        error.cause = joined(name, error.cause, separator=": ")
        raise
    return _tidied(name, decoded)


def pasted(name: str, content: bytes) -> Decoded:
    """It came as text, so there is no encoding to guess."""
    return _tidied(name, Decoded(content.decode().lstrip("\ufeff"), None))


def _tidied(name: str, decoded: Decoded) -> Decoded:
    text = decoded.text.rstrip("\0")
    if "\0" in text or len(_CONTROL.findall(text)) > len(text) / 100:
        raise StewardError(
            "VALIDATION_ERROR",
            _("{name} is named like a text file, but its content is not text.", name=name),
            _("Save it as UTF-8 text."),
        )
    return Decoded(tidy(with_plain_line_ends(text)), decoded.assumed)
