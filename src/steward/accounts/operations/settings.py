"""The language, currency and model: a user's own, and the server's."""

import os
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from anyio import to_thread
from babel.numbers import is_currency
from pydantic import Field

from steward.accounts.operations import Short, Text
from steward.core import encryption
from steward.core.addresses import public_address
from steward.core.ai import language_model
from steward.core.calls import users
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.settings.types import WebAddress
from steward.core.storage import preferences
from steward.core.storage.tables import own_settings
from steward.core.text import clip

Address = Annotated[WebAddress, Field(max_length=2_000)]
Key = Annotated[str, Field(pattern="^[!-~]{1,500}$")]


def set_language(call: Call, language: Literal["en", "pl"] | None = None) -> Text:
    preferences.put(call.tx, preferences.LANGUAGE, language)
    return Text()


async def set_currency(call: Call, currency: Short) -> Text:
    if not is_currency(currency.upper()):
        raise StewardError(
            "VALIDATION_ERROR",
            _("{currency} is no currency.", currency=clip(currency, 20)),
            _("Give its code of three letters, such as CHF or EUR."),
            field="currency",
        )
    if not users.has_own_currency(call.caller, call.settings):
        return await _configure(call, {"currency": currency.upper()})
    await call.write(lambda tx: tx.put(own_settings, currency=currency.upper()))
    return Text()


async def set_model(
    call: Call,
    model: Short | None = None,
    model_base_url: Address | None = None,
    model_api_key: Key | None = None,
) -> Text:
    now = call.runtime.settings_of(None)
    changes = {"model": model, "model_base_url": model_base_url}
    if _destination(model, model_base_url) != _destination(now.model, now.model_base_url) or model_api_key:
        changes["model_api_key"] = model_api_key
    if model:
        language_model.parts_of(model, "VALIDATION_ERROR")
    return await _configure(call, changes)


async def set_own_model(
    call: Call,
    model: Short | None = None,
    model_base_url: Address | None = None,
    model_api_key: Key | None = None,
) -> Text:
    """With no model, the server's applies again."""
    now, sealed_key = call.caller.own, None
    if not users.may_have_own_model(call.caller, call.settings):
        raise StewardError("CONFLICT", _("The owner's model is the server's."), _("Set that one."))
    if model:
        language_model.parts_of(model, "VALIDATION_ERROR")
        if model_base_url and not (call.caller.admin or call.settings.allow_private_addresses):
            await public_address(urlsplit(model_base_url).hostname or "")
        if model_api_key:
            sealed_key = await to_thread.run_sync(encryption.encrypt, call.settings, model_api_key)
        elif _destination(model, model_base_url) == _destination(now.model, now.model_base_url):
            sealed_key = now.sealed_key
        if not (sealed_key or model_base_url):
            raise StewardError(
                "VALIDATION_ERROR",
                _("{model} needs a key of your own.", model=model),
                _("Fill it in."),
                field="model_api_key",
            )
    chosen = {"model": model, "model_base_url": model and model_base_url, "sealed_key": sealed_key}
    await call.write(lambda tx: tx.put(own_settings, **chosen))
    return Text()


async def try_model(call: Call, own: bool = False) -> Text:
    saved = await call.runtime.read_as_system(lambda tx: users.by_id(tx, call.caller.id)) if own else None
    settings = call.runtime.settings_of(saved)
    if not (call.caller.admin or settings.has_own_model):
        raise StewardError("MODEL_REQUIRED", _("You have no model of your own to test."), _("Fill one in."))
    model = language_model.required(settings, _("The test"))
    reply = await model.write(
        "Greet the person named in the material, in one short sentence.", call.caller.name
    )
    return Text(text=_("{model} answered: {reply}", model=model.name, reply=clip(reply.value, 200)))


def set_by_variable() -> set[str]:
    """The settings that a change to `config.toml` would not reach."""
    return {
        name
        for name in ("model", "model_base_url", "model_api_key", "currency")
        if os.environ.get(f"STEWARD_{name.upper()}")
    }


def _destination(model: str | None, address: str | None) -> tuple[str, str | None]:
    """A stored key is kept only while it goes to the same provider and address."""
    return (model or "").partition(":")[0], address


async def _configure(call: Call, changes: dict[str, Any]) -> Text:
    changes = {name: value for name, value in changes.items() if name not in set_by_variable()}
    await to_thread.run_sync(call.runtime.save_settings, changes)
    return Text()
