"""Questions about the demo, and a stand-in for a chat endpoint on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.fixture
def study(folder):
    return folder(
        {
            "questions.tsv": "ai-1\thow do computers learn from examples?\n"
            "ai-2\tneural networks\nlife-1\tcells and DNA\nlife-2\tnatural selection\n",
            "qrels.txt": "ai-1 0 AI301 3\nai-1 0 AI410 1\nai-2 0 AI410 3\nai-2 0 AI301 2\n"
            "life-1 0 BI110 3\nlife-2 0 HI150 3\n",
        }
    )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": self.headers, **body})
        reply = self.server.answer(body["messages"])
        if isinstance(reply, str):
            reply = 200, {}, json.dumps({"choices": [{"message": {"content": reply}}]})
        status, headers, text = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(monkeypatch):
    """Set ``answer`` to a function from the messages to a reply or (status, headers, body)."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.answer = [], lambda messages: "2"
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()
