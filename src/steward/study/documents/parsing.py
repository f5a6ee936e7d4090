"""Each format's reader, as a child process runs it. A reader's library is imported only there."""

from collections.abc import Sequence

from steward.study.documents.pdf.raw import RawPdf


def parse_pdf(name: str, content: bytes, seconds: float) -> RawPdf:
    from steward.study.documents.pdf import reader

    return reader.read(name, content, seconds)


def draw(name: str, content: bytes, indexes: Sequence[int]) -> list[bytes]:
    from steward.study.documents.pdf import reader

    return reader.draw(name, content, indexes)
