"""Following a stored citation to where its quote stands now."""

from functools import cache, cached_property
from typing import TypeVar

from steward.core.storage.database import Row, Transaction
from steward.study.items.quotes import find_quote, squeezed
from steward.study.library import catalogue, contents
from steward.study.library.catalogue import Catalogue, Material, Selection
from steward.study.library.contents import Passage
from steward.study.results import Source

S = TypeVar("S", bound=Source)


class Locator:
    """Reads each page once, however many citations it follows."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._pages = cache(self._read_pages)

    def follow(self, source: S) -> S:
        """With today's name and page, or with what is gone."""
        if not source.file:
            return source
        candidates = self._known.cited_as(source.file, source.category)
        for material in candidates:
            if page := self._page_with(source.quote, material, source.page or 1):
                place = {"page": page.number, "page_label": page.label, "gone": None}
                return source.model_copy(
                    update=place | {"file": material.file, "category": material.category}
                )
        if not candidates or candidates[0].category != source.category:
            return source.model_copy(update={"gone": "file"})
        return source.model_copy(
            update={"file": candidates[0].file, "gone": "quote" if source.quote else None}
        )

    @cached_property
    def _known(self) -> Catalogue:
        return catalogue.load(self._tx)

    def _page_with(self, quote: str, material: Material, cited: int) -> Row | None:
        """The nearest to the cited one."""
        if not (wanted := squeezed(quote).strip(".…")):
            return None
        for selection in (Selection(material, cited, cited), Selection.of(material)):
            holders = (page for page, text in self._pages(selection) if wanted in text)
            for page in sorted(holders, key=lambda page: abs(page.number - cited)):
                if find_quote(quote, [Passage(page.text)]):
                    return page
        return None

    def _read_pages(self, selection: Selection) -> list[tuple[Row, str]]:
        return [(page, squeezed(page.text)) for page in contents.pages_in(self._tx, selection)]
