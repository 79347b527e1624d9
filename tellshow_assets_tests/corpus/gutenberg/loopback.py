"""A mirror of Project Gutenberg on this machine, with the real layout, for any test that fetches books."""

import csv
import hashlib
import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CATALOGUE = "/cache/epub/feeds/pg_catalog.csv"
COLUMNS = ["Text#", "Type", "Issued", "Title", "Language", "Authors", "Subjects", "LoCC", "Bookshelves"]


def ebook(number, story, title="A Tale", author="Jane Doe"):
    """A story between Project Gutenberg's header and footer."""
    return (
        (
            f"\ufeffThe Project Gutenberg eBook of {title}\n\nTitle: {title}\n\nAuthor: {author}\n\n"
            f"Release date: June 1, 1998 [eBook #{number}]\n\nLanguage: English\n\n"
            f"*** START OF THE PROJECT GUTENBERG EBOOK {title.upper()} ***\n\n{story}\n\n"
            f"*** END OF THE PROJECT GUTENBERG EBOOK {title.upper()} ***\n\nThe licence.\n"
        )
        .replace("\n", "\r\n")
        .encode()
    )


class LoopbackMirror:
    """Serves at `url` inside a `with` block.

    `fault` is None, an HTTP status, "silent" (no answer), "cut" (half the stated length) or "cut unseen"
    (half, with no length stated). `log` has each request's path and headers, and `statuses` the answers.
    """

    def __init__(self):
        self.files, self.entries, self.log, self.statuses = {}, {}, [], []
        self.fault = None
        self.validator = "ETag"  # or "Last-Modified"
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mirror = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def add(self, number, story="Once upon a time.", *, title="A Tale", author="Jane Doe", **columns):
        """Add or replace a book. `columns` are the catalogue's, such as `Subjects`."""
        self.files[f"/cache/epub/{number}/pg{number}.txt"] = ebook(number, story, title, author)
        entry = {"Text#": number, "Type": "Text", "Title": title, "Language": "en", "Authors": author}
        self.entries[number] = entry | columns
        text = io.StringIO()
        writer = csv.DictWriter(text, COLUMNS)
        writer.writeheader()
        writer.writerows(self.entries.values())
        self.files[CATALOGUE] = text.getvalue().encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server.mirror
        mirror.log.append((self.path, self.headers))
        if mirror.fault == "silent":
            mirror.closing.wait()
        elif isinstance(mirror.fault, int):
            self.send_error(mirror.fault)
        elif self.path not in mirror.files:
            self.send_error(404)
        else:
            self._send(mirror, mirror.files[self.path])

    def _send(self, mirror, body):
        digest = hashlib.sha256(body)
        if mirror.validator == "ETag":
            version, condition = f'"{digest.hexdigest()}"', "If-None-Match"
        else:
            version, condition = self.date_time_string(int(digest.hexdigest()[:7], 16)), "If-Modified-Since"
        unchanged = self.headers[condition] == version
        self.send_response(304 if unchanged else 200)
        self.send_header(mirror.validator, version)
        if not unchanged and mirror.fault != "cut unseen":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if not unchanged:
            self.wfile.write(body[: len(body) // 2] if mirror.fault else body)

    def log_request(self, code, *_):
        self.server.mirror.statuses.append(int(code))

    def log_message(self, *_):
        pass
