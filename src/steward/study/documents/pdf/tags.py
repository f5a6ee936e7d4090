"""A tagged PDF says where its paragraphs end, which the print of a narrow cell cannot."""

from collections.abc import Iterator
from ctypes import addressof, c_uint, create_string_buffer
from functools import cached_property
from typing import Any

import pypdfium2.raw as raw

_INLINE = ("Code", "Em", "Link", "Quote", "Reference", "Span", "Strong")


class Tags:
    def __init__(self, page: Any, characters: Any) -> None:
        self._page = page
        self._characters = characters

    def separate(self, before: int, after: int) -> bool:
        """A browser also starts an element where the font or the colour changes, which ends nothing."""
        (one, its_look), (other, look) = self._at(before), self._at(after)
        return None not in (one, other) and one != other and its_look == look

    def _at(self, place: int) -> tuple[int | None, list[int]]:
        """A character's paragraph, and its look."""
        index = raw.FPDFText_GetCharIndexFromTextIndex(self._characters, place)
        text, colour = raw.FPDFText_GetTextObject(self._characters, index), [c_uint() for _ in range(4)]
        if not (font := raw.FPDFTextObj_GetFont(text)):
            return None, []
        raw.FPDFText_GetFillColor(self._characters, index, *colour)
        paragraph = self._paragraphs.get(raw.FPDFPageObj_GetMarkedContentID(text))
        return paragraph, [addressof(font.contents), *(each.value for each in colour)]

    @cached_property
    def _paragraphs(self) -> dict[int, int]:
        tree = raw.FPDF_StructTree_GetForPage(self._page)
        places = range(raw.FPDF_StructTree_CountChildren(tree))
        roots = filter(None, (raw.FPDF_StructTree_GetChildAtIndex(tree, each) for each in places))
        found = dict(pair for root in roots for pair in _contents(root, 0))
        raw.FPDF_StructTree_Close(tree)
        return found


def _contents(element: Any, paragraph: int) -> Iterator[tuple[int, int]]:
    """The id of each piece of marked content, with the nearest element above it that is not inline."""
    kind = create_string_buffer(64)
    raw.FPDF_StructElement_GetType(element, kind, len(kind))
    if kind.raw.decode("utf-16-le", "replace").rstrip("\0") not in _INLINE:
        paragraph = addressof(element.contents)
    for place in range(raw.FPDF_StructElement_CountChildren(element)):
        if child := raw.FPDF_StructElement_GetChildAtIndex(element, place):
            yield from _contents(child, paragraph)
        elif (content_id := raw.FPDF_StructElement_GetChildMarkedContentID(element, place)) >= 0:
            yield content_id, paragraph
