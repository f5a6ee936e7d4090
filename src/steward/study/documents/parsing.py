"""Reading and drawing PDFs and pictures, as a child process does. Their libraries are imported only there."""

from collections.abc import Sequence

from steward.study.documents.pdf.raw import RawPdf


def parse_pdf(name: str, content: bytes, seconds: float) -> RawPdf:
    from steward.study.documents.pdf import reader

    return reader.read(name, content, seconds)


def draw(name: str, content: bytes, indexes: Sequence[int]) -> list[bytes]:
    from steward.study.documents.pdf import reader

    return reader.draw(name, content, indexes)


def picture(kind: str, name: str, content: bytes, index: int, quote: str, figure_only: bool) -> bytes | None:
    """A page as a JPEG."""
    from steward.study.documents import office, pictures

    if kind == "pdf":
        from steward.study.documents.pdf import drawing, reader

        with reader.opened(name, content) as document:
            drawn = drawing.figure(document[index]) if figure_only else drawing.whole(document[index], quote)
        return pictures.as_jpeg(drawn) if drawn else None
    files = office.pictures_on_slide(content, index) if kind == "pptx" else [content]
    found = list(filter(None, map(pictures.opened, files)))
    return pictures.as_jpeg(pictures.stacked(found)) if found else None
