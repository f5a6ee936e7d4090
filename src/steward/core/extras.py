"""Optional parts, and the command that installs one."""

from dataclasses import dataclass
from importlib.util import find_spec

from steward.core import launching
from steward.core.errors import StewardError
from steward.core.i18n.messages import _


@dataclass(frozen=True)
class Extra:
    modules: tuple[str, ...]
    adds: str

    @property
    def is_installed(self) -> bool:
        return all(map(has_extra, self.modules))


EXTRAS = {
    "llm": Extra(("pydantic_ai",), "a language model for the pages and the terminal"),
    "semantic": Extra(("huggingface_hub", "safetensors", "tokenizers"), "Study's search by meaning"),
    "ocr": Extra(("rapidocr", "onnxruntime"), "scanned PDFs and wine labels"),
    "browser": Extra(("playwright",), "a fallback for finding Wegmans' search key"),
    "postgres": Extra(("psycopg",), "PostgreSQL"),
}


def has_extra(module: str) -> bool:
    return find_spec(module) is not None


def require_extra(extra: str, module: str, purpose: str) -> None:
    if not has_extra(module):
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            _("{purpose} needs the {extra} extra.", purpose=purpose, extra=extra),
            _("Install it: {command}", command=install_command(extra)),
        )


def install_command(extra: str) -> str:
    return launching.as_typed("extras", "add", extra)
