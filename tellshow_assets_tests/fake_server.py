"""An OpenAI-compatible server on loopback, whose answers a test decides."""

import json
import re
import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", prompt_tokens=5000, **message):
    """A successful reply."""
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content} | message,
    }
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 20, "total_tokens": prompt_tokens + 20}
    return 200, {"id": "1", "object": "chat.completion", "model": "fake-1", "choices": [choice], "usage": usage}, {}


def failure(status, message, code=None, headers=None):
    return status, {"error": {"message": message, "code": code}}, headers or {}


def user_message(request):
    return request["messages"][-1]["content"]


def retell(request):
    """A deterministic retelling: the commonest long words of the prompt's longest part."""
    asked = user_message(request)
    passage = re.split(r"(?:Excerpt|Passage):\n", asked)[-1].split("\n\nWhat ")[0]
    words = [word for word, _ in Counter(re.findall(r"[^\W\d_]{5,}", passage)).most_common(12)]
    return completion(f"The passage highlights {' and '.join(words)}.", prompt_tokens=len(asked) // 4)


class FakeServer(ThreadingHTTPServer):
    """`reply` takes a request's JSON, and gives a status, a body and headers."""

    request_queue_size = 256

    def __init__(self, reply=retell):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.requests, self.keys = reply, [], set()
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        status, body, headers = self.server.reply(request)
        data = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Type": "application/json", "Content-Length": len(data)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
