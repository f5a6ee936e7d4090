"""Kinds of value that several settings share."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator
from pydantic_settings import NoDecode

from steward.core.i18n.messages import _, by_audience


def _web_address(address: str) -> str:
    parts = urlsplit(address.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(
            by_audience(
                "give a whole address, starting with http:// or https://.",
                page=_("Give a whole address, starting with http:// or https://."),
            )
        )
    return address.strip().rstrip("/")


def _split_at_commas(value: object) -> object:
    return [word.strip() for word in value.split(",") if word.strip()] if isinstance(value, str) else value


WebAddress = Annotated[str, AfterValidator(_web_address)]
Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_at_commas)]
