"""Keeping every request within the model's context, and its use within a user's hourly limits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from steward.core.ai.language_model import LanguageModel, estimate_tokens
from steward.core.calls.caller import Caller
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.storage.database import Transaction
from steward.core.storage.limits import RateLimit
from steward.study.documents.language import sentences
from steward.study.library.contents import Passage

# No character of the estimate takes over three bytes a token, so this keeps an excerpt within 50 KB.
EXCERPT_TOKENS = 16_000
INSTRUCTION_TOKENS = 450
LONGEST_REPLY_TOKENS = 8_000
LABEL_TOKENS = 30

_TESTS = RateLimit("study.utworz", 10, _("tests"))
_COMMANDS = RateLimit("study.commands", 20, _("commands"))
_QUESTIONS = RateLimit("study.questions", 60, _("questions"))


def spend(tx: Transaction, caller: Caller, command: str) -> None:
    if not caller.admin:
        {"utworz": _TESTS, "ask": _QUESTIONS}.get(command, _COMMANDS).spend(tx)


def reply_tokens(model: LanguageModel) -> int:
    return min(model.context_tokens // 3, LONGEST_REPLY_TOKENS)


def material_tokens(model: LanguageModel) -> int:
    room = model.context_tokens - reply_tokens(model) - INSTRUCTION_TOKENS
    if room < 200:
        raise StewardError(
            "MODEL_REQUIRED",
            _("Study needs a model with 1,024 tokens of context."),
            "Check STEWARD_MODEL_CONTEXT_TOKENS.",
            page=_("Choose a larger model in Settings."),
        )
    return min(room, EXCERPT_TOKENS)


def within(text: str, tokens: int) -> str:
    """The start of the text, as much as fits."""
    text = text[: max(3 * tokens, 0)]
    while text and estimate_tokens(text) > tokens:
        text = text[: len(text) * 9 // 10]
    return text


def tokens_of(passages: Iterable[Passage]) -> int:
    return sum(estimate_tokens(passage.text) + LABEL_TOKENS for passage in passages)


def packed(passages: Iterable[Passage], tokens: int) -> list[list[Passage]]:
    """All of the passages, in order, in parts that each fit."""
    parts: list[list[Passage]] = []
    room = 0
    for piece in (piece for passage in passages for piece in _pieces(passage, tokens - LABEL_TOKENS)):
        if (size := tokens_of([piece])) > room:
            parts.append([])
            room = tokens
        parts[-1].append(piece)
        room -= size
    return parts


def numbered(passages: Sequence[Passage]) -> str:
    return "\n\n".join(
        f"[{number}] {within(passage.heading or passage.file or '', LABEL_TOKENS - 5)}\n{passage.text}"
        for number, passage in enumerate(passages, 1)
    )


def _pieces(passage: Passage, tokens: int) -> Iterator[Passage]:
    rest = passage.text
    while rest:
        piece = within(rest, tokens)
        if piece != rest and len(whole := sentences(piece)) > 1:
            piece = piece[: piece.rindex(whole[-1])]
        yield replace(passage, text=piece.strip())
        rest = rest[len(piece) :].lstrip()
