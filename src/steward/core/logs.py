"""Logs go to stderr. Below DEBUG they hold no user's text and no secret."""

import json
import logging
import secrets
import traceback
from collections import Counter
from datetime import UTC, datetime

from steward.core.errors import StewardError
from steward.core.i18n.messages import _

log = logging.getLogger(__name__)

REPEATS_A_MINUTE = 60


class _Text(logging.Formatter):
    """A record's `fields` follow its message, as `name=value`."""

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        pairs = (f" {name}={value}" for name, value in getattr(record, "fields", {}).items())
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {record.message}{''.join(pairs)}"


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)


class _Throttle(logging.Filter):
    """A fault that repeats, such as having no file left to accept a connection, must not fill the disk."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0
        self._counts: Counter[tuple[str, int]] = Counter()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        if (minute := int(record.created // 60)) != self._minute:
            self._minute, self._counts = minute, Counter()
        self._counts[record.pathname, record.lineno] += 1
        return self._counts[record.pathname, record.lineno] <= REPEATS_A_MINUTE


def start_logging(level: str, log_format: str = "text") -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_Throttle())
    handler.setFormatter(_Json() if log_format == "json" else _Text())
    # Libraries log addresses, which can hold secret topics, so they speak only when something is wrong.
    logging.basicConfig(level="WARNING", handlers=[handler])
    logging.getLogger("steward").setLevel(level)


def report_crash(error: BaseException, where: str) -> StewardError:
    """Log a fault of ours, and return what the caller may see of it."""
    reference = secrets.token_hex(4)
    # An exception's message often quotes its input, so only DEBUG shows it.
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s crashed with %s (%s)\n%s", where, type(error).__name__, reference, frames)
    log.debug("The crash %s in full", reference, exc_info=error)
    return StewardError(
        "SERVER_ERROR",
        _("Steward hit a fault of its own."),
        f"Try again; if it stays, report {reference} from the log.",
        page=_("Try again. If it stays, the server's log has the details."),
    )
