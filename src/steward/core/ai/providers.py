"""The three model providers, through pydantic-ai. Importing this is slow."""

import io
import os
from typing import Any
from urllib.parse import urlsplit

import httpx2
from pydantic import BaseModel
from pydantic_ai import Agent, BinaryContent, NativeOutput
from pydantic_ai.models import Model
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.settings import ModelSettings

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.settings import Settings

os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")

OLLAMA_PORT = 11434
_KEY_VARIABLES = {
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
}


def agent_for(
    provider: str,
    name: str,
    settings: Settings,
    http: httpx2.AsyncClient,
    shape: type[BaseModel] | None,
    instructions: str,
    max_tokens: int | None,
) -> Agent[None, Any]:
    """Nothing here retries: the caller knows what a second try is worth."""
    # Small models fail at tool calls, which is how a shape is asked for by default.
    output: Any = NativeOutput(shape) if shape else str
    return Agent(
        _model(provider, name, _key(provider, settings), settings.model_base_url, http),
        output_type=output,
        instructions=instructions,
        model_settings=ModelSettings(max_tokens=max_tokens) if max_tokens else None,
        retries=0,
    )


def picture(image: bytes) -> BinaryContent:
    from PIL import Image

    with Image.open(io.BytesIO(image)) as opened:
        # A phone's JPEG with a depth map opens as MPO.
        kind = "jpeg" if opened.format == "MPO" else str(opened.format).lower()
    return BinaryContent(image, media_type=f"image/{kind}")


def _key(provider: str, settings: Settings) -> str:
    if settings.model_api_key:
        return settings.model_api_key.get_secret_value()
    # The server's keys are not for a user's own model.
    if settings.has_own_model and not (settings.model_base_url and settings.model_api_key is None):
        raise StewardError(
            "MODEL_REQUIRED",
            _("This server cannot read your model's key."),
            _("Enter it again on the Settings page."),
        )
    # A provider's own key is never sent to another address.
    if settings.model_base_url:
        return "none"
    if key := next(filter(None, map(os.environ.get, _KEY_VARIABLES[provider])), None):
        return key
    raise StewardError(
        "MODEL_REQUIRED",
        _("{model} needs a key.", model=settings.model),
        f"Set STEWARD_MODEL_API_KEY or {_KEY_VARIABLES[provider][0]}.",
        page=_("Enter it in Settings."),
    )


def _model(provider: str, name: str, key: str, url: str | None, http: httpx2.AsyncClient) -> Model:
    if provider == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(name, provider=GoogleProvider(api_key=key, base_url=url, http_client=http))
    if provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        claude = AsyncAnthropic(api_key=key, base_url=url, http_client=http, max_retries=0)
        # pydantic-ai goes by a list of names, and would refuse each Claude that is newer than itself.
        takes_shapes = ModelProfile(supports_json_schema_output=True)
        return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=claude), profile=takes_shapes)
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(api_key=key, base_url=url, http_client=http, max_retries=0)
    if url is None or urlsplit(url).port != OLLAMA_PORT:
        return OpenAIChatModel(name, provider=OpenAIProvider(openai_client=client))
    # Ollama reads only the older name of the token limit, and would spend that limit on thinking.
    return OpenAIChatModel(
        name,
        provider=OpenAIProvider(openai_client=client),
        profile=OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False),
        settings=ModelSettings(extra_body={"reasoning_effort": "none"}),
    )
