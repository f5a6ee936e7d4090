"""A sentence from which facts are taken one by one. The name is then looked for in the rest."""

import re
import unicodedata
from collections.abc import Callable

TAKEN = "\x1e"
"""Stands where a fact was."""
BRIDGED = "\x1f"
"""Stands where a fact was that a name may continue past: "Penfolds 2018 Bin 389"."""
PRICED = "\x1d"
"""Stands where the price was."""


class Sentence:
    def __init__(self, text: str) -> None:
        lines = (
            " ".join(line.split())
            for line in unicodedata.normalize("NFC", text).replace("’", "'").splitlines()
        )
        self.rest = ", ".join(line for line in lines if line)
        self.assumptions: list[str] = []

    def find(self, pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(rf"(?<!\w)(?:{pattern})(?:(?!\w)|(?<= [dl]'))", self.rest, re.IGNORECASE))

    def take(
        self, pattern: str, mark: str = TAKEN, only_if: Callable[[re.Match[str]], object] = bool
    ) -> re.Match[str] | None:
        """Cut out the first match, as whole words and in any case."""
        found = next(filter(only_if, self.find(pattern)), None)
        if found:
            self.cut(found, mark)
        return found

    def cut(self, found: re.Match[str], mark: str = TAKEN) -> None:
        self.rest = f"{self.rest[: found.start()]} {mark} {self.rest[found.end() :]}"
