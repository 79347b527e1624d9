"""A site of quotes on this machine, and pages in the markup of the built-in sites."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHALLENGE = "<html><script>window.awsWafCookieDomainList = []; window.gokuProps = {};</script></html>"
LOGIN = '<form><input name="email"><input type="password"></form>'


def goodreads(*quotes, title="Truck Nine", after=None):
    """Each quote is its text and then its tags."""
    blocks = "".join(
        f"""<div class=quotes><div class=quote><div class=quoteDetails>
        <div class=quoteText>
          &ldquo;{text}&rdquo;
          <br> &#8213;
          <span class=authorOrTitle>A. Writer,
          </span><span><a class=authorOrTitle href=/work/quotes/1>{title}</a></span><script>track("x")</script>
        </div>
        <div class=quoteFooter><div class="greyText smallText left">
        {", ".join(f"<a href=/quotes/tag/{tag}>{tag}</a>" for tag in tags)}</div>
        <div class=right><a href=/quotes/7-slug>12 likes</a></div></div></div></div></div><div>Advert</div>"""
        for text, *tags in quotes
    )
    link = f'<a class=next_page href="{after}">next</a>' if after else "<span class='next_page disabled'>next</span>"
    heading = "<a class=bookTitle>Heading</a><a class=authorName>Someone</a><a href=/quotes/tag/popular>popular</a>"
    return f"<html><body>{heading}{blocks}{link}</body></html>"


def sparknotes(*lines, after=None, head=""):
    spans = "".join(f'<span class="mainTextContent__quote__line">{line}</span>' for line in lines)
    link = f'<a class="page-turn-nav__link--next" href="{after}">Next</a>' if after else ""
    return (
        f'<html><head>{head}</head><blockquote class="mainTextContent__quote">{spans}</blockquote><p>Notes.</p>{link}'
    )


class LoopbackSite:
    """Serves at `url` inside a `with` block.

    A page is its text; a status; a status and a location; or None to hang up.
    """

    def __init__(self):
        self.pages, self.paths, self.headers = {}, [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.paths.append(self.path)
        site.headers.append(self.headers)
        match site.pages.get(self.path, 404):
            case int(status):
                self.send_error(status)
            case (status, location):
                self.send_response(status)
                self.send_header("Location", location)
                self.end_headers()
            case str(text):
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
