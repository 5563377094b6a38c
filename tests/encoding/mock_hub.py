"""A Hugging Face hub on loopback with one model, whose main branch a test can move."""

import hashlib
import json
import re
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

from ..mock_host import QuietHandler, listening

NAME = "university/tiny"


class Hub:
    def __init__(self):
        self.url = ""
        self.commits = {}
        self.main = None
        self.requests = []

    def push(self, folder):
        files = sorted(file for file in folder.rglob("*") if file.is_file())
        contents = {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
        self.main = _hash(repr(contents).encode())
        self.commits[self.main] = contents
        return self.main

    def answer(self, path):
        """The status, headers and body."""
        self.requests.append(path)
        asked = re.fullmatch(
            rf"(?:/api/models)?/{NAME}(?:/(revision|tree|resolve)/([^/]+)/?(.*))?", path
        )
        if not asked:
            return 404, {"X-Error-Code": "RepoNotFound"}, b""
        kind, revision, name = asked.groups()
        commit = self.main if revision in {None, "main"} else revision
        if commit not in self.commits:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        files, headers = self.commits[commit], {"X-Repo-Commit": commit}
        if kind == "tree":
            listed = [
                {"type": "file", "path": file, "size": len(content), "oid": _hash(content)}
                for file, content in files.items()
                if file.startswith(name)
            ]
            return 200, headers, json.dumps(listed).encode()
        if kind != "resolve":
            return 200, headers, json.dumps({"id": NAME, "sha": commit}).encode()
        if name not in files:
            return 404, headers | {"X-Error-Code": "EntryNotFound"}, b""
        return 200, headers | {"ETag": f'"{_hash(files[name])}"'}, files[name]


def _hash(content):
    return hashlib.sha1(content).hexdigest()


@contextmanager
def mock_hub():
    hub = Hub()

    class Handler(QuietHandler):
        def do_GET(self):
            status, headers, body = hub.answer(unquote(urlsplit(self.path).path))
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

    with listening(Handler) as host:
        hub.url = f"http://{host}"
        yield hub
