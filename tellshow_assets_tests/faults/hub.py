"""A stand-in for Hugging Face on loopback, with one repository: a folder's files."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler

from tellshow_assets_tests.fake_server import FakeServer

COMMIT = "c0ffee00" * 5


class Hub(FakeServer):
    """If `midway` is set, it is called once half of the weights are sent, and the rest never are."""

    def __init__(self, folder):
        super().__init__()
        self.RequestHandlerClass, self.midway = _Handler, None
        self.files = {path.name: path.read_bytes() for path in folder.iterdir()}
        self.address = self.base_url.removesuffix("/v1")


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        body = self._body()
        self.send_response(200)
        for name, value in {"Content-Length": len(body), "ETag": _id(body), "X-Repo-Commit": COMMIT}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        body = self._body()
        if self.server.midway and self.path.endswith(".safetensors"):
            self.wfile.write(body[: len(body) // 2])
            self.server.midway()
        else:
            self.wfile.write(body)

    def _body(self):
        files = self.server.files
        if "/resolve/" in self.path:
            return files[self.path.rsplit("/", 1)[1]]
        tree = [{"type": "file", "path": name, "size": len(body), "oid": _id(body)} for name, body in files.items()]
        return json.dumps(tree if "/tree/" in self.path else {"id": "test/tiny", "sha": COMMIT}).encode()

    def log_message(self, *_):
        pass


def _id(body):
    return hashlib.sha1(body).hexdigest()
