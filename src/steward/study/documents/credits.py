"""Bibliographies and licence text, which stay on their page and are no part of any passage."""

import re

_BIBLIOGRAPHY = re.compile(
    r"[\W\d]*(references?|bibliography|works cited|further reading|sources|literature"
    r"|bibliografia|literatura|piśmiennictwo|przypisy|źródła)( cited| list| podstawowa| uzupełniająca)?\W*",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"https?://|www\.|\bdoi\b|\bISBN\b", re.IGNORECASE)
_YEAR = re.compile(r"\b(1[89]|20)\d\d[a-z]?\b")
_AUTHOR_OR_PUBLISHER = re.compile(
    r"\b[A-ZĆŁŚŹŻ]{1,2}[.,:]|\bet al\b|\bWyd|\bPress\b|\(\d{4}\)|[,.] (\w+ )?\d{4}\.?$|\d{4}; ?\d"
)
_LICENCE_WORDS = ("©", "copyright", "cc", "reserved", "zastrzeżone", " under", "licencji")
_LICENCE = re.compile(
    r"^\W*(©|copyright (©|\(c\)|\d)|CC[ -](BY|0|image|photo)\b)|\b(all|no) rights reserved"
    r"|wszelkie prawa zastrzeżone"
    r"|\b(this|these) (\w+ ){1,2}(is|are) (\w+ ){0,4}(licensed|distributed|released) under"
    r"|\b(dostępn|udostępni)\w+ na licencji",
    re.IGNORECASE,
)
LONGEST_CREDIT = 500


def opens_a_bibliography(line: str) -> bool:
    return len(line) < 50 and bool(_BIBLIOGRAPHY.fullmatch(line))


def is_a_credit(line: str, in_a_bibliography: bool) -> bool:
    """A title is not enough: a lecture on C++ has "References" too."""
    if len(line) > LONGEST_CREDIT:
        return False
    if in_a_bibliography and (
        _ADDRESS.search(line) or (_YEAR.search(line) and _AUTHOR_OR_PUBLISHER.search(line))
    ):
        return True
    lowered = line.lower()
    return any(word in lowered for word in _LICENCE_WORDS) and bool(_LICENCE.search(line))
