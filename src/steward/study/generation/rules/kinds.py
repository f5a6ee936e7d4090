"""What kind of thing a term names, as far as its ending and its definition tell."""

import re

from steward.core.text import fold
from steward.study.documents.language import PREFIX_LETTERS, Language, words

_ENGLISH_GENUS = re.compile(
    r"(?:an?|the) (?:[\w,-]+ ){0,4}?([\w-]+)(?=,? (?:that|which|of|in|to|by|for|from|with|between|whereby"
    r"|\w+ed)\b)",
    re.IGNORECASE,
)
_POLISH_ADJECTIVE = re.compile(r"(?:[yi]m?|n[ąae]|ow[ąae]|sz[ąae])$")
# Matched against the folded head of the term, and then against the genus. The first that fits wins.
_KINDS = {
    "cell": r"(cyte|blast|phil|phage|cell|neuron|cyt|komor[kc]\w*)s?",
    "disorder": r"(itis|emia|pathy|oma|disease|disorder|syndrome|condition|kardia|patia|choro\w*|zapal\w*)",
    "process": (
        r"((?<!sec|lec|jec|por)tion|sion|sis|(?<!organ)ism|stole|ance|process|period|phase|cycle|movement|reflex|cja|oza"
        r"|[ae]nie|proce\w*)"
    ),
    "substance": (
        r"(\w\w[^aek]in|[^stp]ine|ase|[^bzg]one|gen|ol|acid|enzyme|molecule|peptide|substance|steroid|[iy]na"
        r"|aza|hormo\w*|enzym\w*)s?"
    ),
    "quantity": r"(pressure|volume|rate|output|fraction|amount|osc|cisni\w*)",
}


def head_of(term: str, language: Language) -> str:
    parts = fold(term).partition(" of ")[0].split()
    return parts[-1] if language == "en" else parts[0]


def genus_of(meaning: str, language: Language) -> str:
    """The noun that a definition opens with: "hormone" in "a peptide hormone that…"."""
    if language == "pl":
        return fold(next((word for word in words(meaning) if not _POLISH_ADJECTIVE.search(word)), ""))[
            :PREFIX_LETTERS
        ]
    found = _ENGLISH_GENUS.match(meaning)
    return found[1].lower() if found else ""


def kind_of(head: str, genus: str) -> str:
    fitting = (
        kind for word in (head, genus) for kind, ending in _KINDS.items() if re.search(f"{ending}$", word)
    )
    return next(fitting, "structure")
