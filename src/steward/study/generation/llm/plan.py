"""Dividing a command's work into requests."""

import math
import random
from dataclasses import dataclass

from steward.core.ai.language_model import LanguageModel
from steward.study.documents.language import NAMES
from steward.study.generation.llm import budget
from steward.study.library.contents import Passage
from steward.study.line.commands import USUAL_COUNTS, Command
from steward.study.scope import Scope, evenly

MOST_PARTS = 16
MOST_ITEMS_AT_ONCE = 5
TOKENS_READ_PER_ITEM = 800
# A translation is as long as its text, and has to be written within one request's time.
TRANSLATED_TOKENS = 1_500
REMARK_SHARE = 0.25


@dataclass(frozen=True)
class Plan:
    command: Command
    language: str
    parts: list[list[Passage]]
    focus: str = ""
    """The answer that the items should be about."""

    @property
    def tokens(self) -> int:
        return sum(budget.tokens_of(part) + budget.INSTRUCTION_TOKENS for part in self.parts)


def items_at_once(model: LanguageModel) -> int:
    return max(1, min(model.context_tokens // 1000, MOST_ITEMS_AT_ONCE))


def plan(model: LanguageModel, command: Command, scope: Scope) -> tuple[Plan, str, bool]:
    """The plan, the pages that it covers, and whether that is all of them."""
    room = budget.material_tokens(model)
    language = command.language or ("English" if command.name == "tlumacz" else NAMES[scope.language])
    focus = scope.text if scope.text and scope.files else ""
    if command.name == "tlumacz":
        texts = [Passage(scope.text)] if scope.text else scope.passages
        every = budget.packed(
            texts, min(room, budget.reply_tokens(model) // 2 + budget.LABEL_TOKENS, TRANSLATED_TOKENS)
        )
        parts, focus = every[:MOST_PARTS], ""
    elif command.name in USUAL_COUNTS:
        at_once = min(items_at_once(model), command.wanted)
        size = min(int(room * (1 - REMARK_SHARE)), TOKENS_READ_PER_ITEM * max(at_once, 3))
        prose = [each for each in scope.passages if _is_prose(each)] or scope.passages
        requests = math.ceil(command.wanted / at_once)
        # A sample from all over the material, and another one each time.
        share = requests * size / budget.tokens_of(prose)
        every = budget.packed(evenly(prose, max(int(len(prose) * share), requests), random.random()), size)
        parts = evenly(every, requests)
    else:
        every = budget.packed(scope.passages, int(room * (1 - REMARK_SHARE)) if focus else room)
        parts = evenly(every, MOST_PARTS)
    is_whole = len(parts) == len(every) and command.name not in USUAL_COUNTS
    covers = scope.covered_by(scope.passages if is_whole else [each for part in parts for each in part])
    return Plan(command, language, parts, focus), covers, is_whole


def _is_prose(passage: Passage) -> bool:
    """Not a table of contents, an index or a title."""
    return len(passage.text) > 80 and sum(map(str.isalpha, passage.text)) > 0.7 * len(passage.text)
