"""A scripted stand-in for a model provider, on loopback, in the wire format of each of the three."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.support.loopback import Reply, serving

HANG = object()
"""A reply that never comes."""
NAMES = {
    "openai": "openai:stand-in",
    "anthropic": "anthropic:claude-haiku-5-5",
    "google": "google:gemini-3.8-flash",
}
INPUT_TOKENS, OUTPUT_TOKENS = 11, 7


@dataclass
class ScriptedModel:
    settings: object = None
    """The test's settings, with this model set."""
    requests: list = field(default_factory=list)

    @property
    def prompts(self):
        """Each request's JSON as text, for `in`."""
        return [json.dumps(request.json(), ensure_ascii=False) for request in self.requests]


@contextmanager
def scripted_model(settings, *replies, provider="openai"):
    """Answers with each reply in turn, and then with the last again.

    A reply is text, a dict or list (sent as JSON), an HTTP status, a Reply, HANG, or a function of the
    Request.
    """
    model, ended, counting = ScriptedModel(), threading.Event(), threading.Lock()

    def respond(request):
        with counting:
            model.requests.append(request)
            reply = replies[min(len(model.requests), len(replies)) - 1]
        reply = reply(request) if callable(reply) else reply
        if reply is HANG:
            ended.wait()
            return None
        if isinstance(reply, Reply):
            return reply
        if isinstance(reply, int):
            return Reply({"error": {"code": reply, "message": "Scripted.", "type": "error"}}, reply)
        text = reply if isinstance(reply, str) else json.dumps(reply)
        whole, events = _FORMATS[provider](text, [text[at : at + 8] for at in range(0, len(text), 8)])
        if not (request.json().get("stream") or "streamGenerateContent" in request.path):
            return Reply(whole)
        body = "".join(
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in events
        )
        return Reply(body, headers={"Content-Type": "text/event-stream"})

    with serving(respond) as url:
        base_url = f"{url}/v1" if provider == "openai" else url
        model.settings = settings.model_copy(update={"model": NAMES[provider], "model_base_url": base_url})
        try:
            yield model
        finally:
            ended.set()


def _openai(text, pieces):
    head = {"id": "1", "created": 1, "model": "stand-in"}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 18}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    chunk = head | {"object": "chat.completion.chunk"}
    events = [chunk | {"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in pieces]
    events.append(chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage})
    return head | {"object": "chat.completion", "choices": [choice], "usage": usage}, events


def _anthropic(text, pieces):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    head = {"id": "1", "type": "message", "role": "assistant", "model": "claude-haiku-5-5", "usage": usage}
    events = [
        {"type": "message_start", "message": head | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}}
            for piece in pieces
        ),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
    return head | {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}, events


def _google(text, pieces):
    def reply(part, **ending):
        return {
            "candidates": [{"content": {"role": "model", "parts": [{"text": part}]}, **ending}],
            "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
        }

    return reply(text, finishReason="STOP"), [*map(reply, pieces), reply("", finishReason="STOP")]


_FORMATS = {"openai": _openai, "anthropic": _anthropic, "google": _google}
