"""The replies that the two APIs document."""

import json
import re

from tests.sites import Reply

PATHS = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}


def base_url(provider, server):
    return server.url("/v1" if provider == "openai" else "")


def said(provider, text, delay=0, ending=None):
    if provider == "openai":
        message = {"role": "assistant", "content": text}
        body = {"object": "chat.completion", "created": 1}
        body["choices"] = [{"index": 0, "message": message, "finish_reason": ending or "stop"}]
    else:
        body = {"type": "message", "role": "assistant", "stop_reason": ending or "end_turn"}
        body["content"] = [{"type": "text", "text": text}]
        body["usage"] = {"input_tokens": 1, "output_tokens": 1}
    return Reply(json.dumps(body | {"id": "1", "model": "m"}), type="application/json", delay=delay)


def failed(status, message="no", **headers):
    body = {"type": "error", "error": {"type": "api_error", "message": message}}
    return Reply(json.dumps(body), status, headers, "application/json")


def reader(provider):
    """A model that knows that the price is what follows "Pay"."""

    def answer(hit):
        price = re.search(r"Pay\W*?(£[\d.]*\d)", json.loads(hit.body)["messages"][-1]["content"])
        return said(provider, json.dumps({"price": price and price[1]}))

    return answer


def in_turn(*replies):
    """The last one repeats."""
    left = list(replies)

    def answer(hit):
        reply = left.pop(0) if left[1:] else left[0]
        return reply(hit) if callable(reply) else reply

    return answer
