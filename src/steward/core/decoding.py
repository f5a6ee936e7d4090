"""Text files, in the encodings that people's programs save them in."""

import codecs
import re
from dataclasses import dataclass

from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience, joined

LEGACY_ENCODINGS = {"cp1252": "Windows-1252", "cp1250": "Windows-1250", "mac-roman": "Mac Roman"}
"""What may be assumed. Each one more makes the guess worse: with cp850, 4% of Windows sheets are misread."""

OFFERED_ENCODINGS = {
    "cp1252": _("Western European (Windows-1252)"),
    "cp1250": _("Central European (Windows-1250)"),
    "iso8859-2": _("Central European (ISO 8859-2)"),
    "mac-roman": _("Western European (Mac Roman)"),
    "cp850": _("Western European (MS-DOS)"),
    "cp1251": _("Cyrillic (Windows-1251)"),
    "utf-8": _("Unicode (UTF-8)"),
}
"""For a form's menu. An argument takes any name that Python knows."""

_NOT_FOR_FILES = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7")
_UNICODE = ("utf-8", "utf-8-sig", *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")))


@dataclass(frozen=True)
class Decoded:
    text: str
    assumed: str | None
    """The encoding, if it was a guess."""
    encoding: str = "utf-8"
    """The one that was used, for whoever has more of the same file."""

    @property
    def remark(self) -> str | None:
        if self.assumed is None:
            return None
        guess = _("The file is not Unicode, so it was read as {encoding}.", encoding=self.assumed)
        next_step = by_audience(
            "If letters look wrong, send it again with another encoding.",
            terminal="If letters look wrong, name another with --encoding.",
            page=_("If letters look wrong, choose another encoding."),
        )
        return joined(guess, next_step)


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    """`encoding` is one that the user named. A file that is Unicode is read as that all the same."""
    detected = _detected(content)
    used = detected if detected in _UNICODE else encoding or detected or "utf-8"
    try:
        # Python's own escapes and domain names count among its encodings.
        if encoding and codecs.lookup(encoding).name in _NOT_FOR_FILES:
            raise LookupError(encoding)
        text = content.decode(used).lstrip("\ufeff")
    except (LookupError, ValueError) as error:
        raise _undecodable(used if isinstance(error, UnicodeError) else encoding or used, error) from None
    return Decoded(text, None if encoding else LEGACY_ENCODINGS.get(used), used)


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _detected(content: bytes) -> str | None:
    """None for what looks like no text at all."""
    import chardet

    # Without its first word, or a note that begins with "BMI" is taken for a bitmap.
    sample = re.sub(rb"^[A-Za-z]{2,}", b"", content)
    among = ["ascii", *_UNICODE, *LEGACY_ENCODINGS]
    return chardet.detect(sample, include_encodings=among, compat_names=False, max_bytes=len(content) + 1)[
        "encoding"
    ]


def _undecodable(encoding: str, error: Exception) -> StewardError:
    if isinstance(error, UnicodeDecodeError):
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = _("Line {line} of the file is not text in {encoding}.", line=line, encoding=encoding)
    else:
        cause = _("{encoding!r} is no encoding of text.", encoding=encoding)
    return StewardError(
        "VALIDATION_ERROR",
        cause,
        "Save the file as UTF-8, or name its encoding, such as windows-1250.",
        terminal="Save the file as UTF-8, or name its encoding, as in --encoding windows-1250.",
        page=_("Save the file as UTF-8, or choose its encoding."),
        field="encoding",
    )
