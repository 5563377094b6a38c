"""A host on loopback that records who fetches from it."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

_ANSWER = b"""{"head": {"vars": ["far"]},
 "results": {"bindings": [{"far": {"type": "literal", "value": "from the mock"}}]}}"""


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def listening(handler):
    """Serve on a free port of loopback, and give the host with its port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def mock_host():
    """``/sparql`` answers any query, ``/moved?URL`` redirects, and all else is one triple."""
    fetched = []

    class Handler(QuietHandler):
        def do_GET(self):
            fetched.append(self.path)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            kind, body = "text/turtle", b"<urn:far> <urn:says> 'from the mock' ."
            if self.path.startswith("/sparql"):
                kind, body = "application/sparql-results+json", _ANSWER
            self.send_response(302 if self.path.startswith("/moved?") else 200)
            self.send_header("Location", self.path.partition("?")[2])
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

    with listening(Handler) as host:
        yield SimpleNamespace(host=host, url=f"http://{host}", fetched=fetched)
