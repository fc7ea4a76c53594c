"""As much of the Hub's protocol as the real client needs, served on loopback."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_made_up_token"
_API = re.compile(r"/api/(models|spaces)/([^/]+/[^/]+)(?:/(\w+)(?:/([^/]+)(/.*)?)?)?")
_FILE = re.compile(r"/([^/]+/[^/]+)/resolve/([^/]+)/(.+)")


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})

    @property
    def files(self):
        return self.commits[self.sha("main")]

    def sha(self, revision):
        return next(reversed(self.commits)) if revision in (None, "main") else revision


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.faults = {}  # a part of a path: a status, or "drop"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.path = unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = next((fault for part, fault in self.server.faults.items() if part in self.path), None)
        if fault == "drop":
            self.close_connection = True
        elif fault or self.headers.get("Authorization") != f"Bearer {TOKEN}":
            refusal = {"errors": [{"message": "A reason."}]} if "validate-yaml" in self.path else {"error": "A reason."}
            self.answer(refusal, fault or 401)
        elif self.path == "/api/repos/create":
            self.create(json.loads(body))
        elif self.path == "/api/validate-yaml":
            self.answer({})
        elif match := _API.fullmatch(self.path):
            self.api(*match.groups(), body)
        elif match := _FILE.fullmatch(self.path):
            self.download(*match.groups())
        else:
            self.missing("EntryNotFound")

    do_GET = do_HEAD = do_POST

    def create(self, request):
        name, kind = f"{request.get('organization') or 'user'}/{request['name']}", f"{request.get('type') or 'model'}s"
        private = request.get("private") or request.get("visibility") == "private"
        self.server.repositories.setdefault((kind, name), Repository(bool(private)))
        self.answer({"url": f"{self.server.url}/{'spaces/' * (kind == 'spaces')}{name}"})

    def api(self, kind, name, action, revision, subtree, body):
        if not (repository := self.server.repositories.get((kind, name))):
            return self.missing("RepoNotFound")
        if (sha := repository.sha(revision)) not in repository.commits:
            return self.missing("RevisionNotFound")
        files = repository.commits[sha]
        if action == "preupload":
            modes = [
                {"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in json.loads(body)["files"]
            ]
            return self.answer({"files": modes})
        if action == "commit":
            files = dict(files)
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del files[line["value"]["path"]]
            repository.commits[sha := hashlib.sha1(sha.encode() + body).hexdigest()] = files
            return self.answer({"commitUrl": f"{self.server.url}/{name}/commit/{sha}", "commitOid": sha})
        if action == "tree":
            listing = [
                {"type": "file", "path": path, "size": len(data), "oid": _oid(data)} for path, data in files.items()
            ]
            return self.missing("EntryNotFound") if subtree else self.answer(listing)
        return self.answer({"id": name, "sha": sha, "siblings": [{"rfilename": path} for path in files]})

    def download(self, name, revision, path):
        if not (repository := self.server.repositories.get(("models", name))):
            return self.missing("RepoNotFound")
        if (data := repository.commits.get(sha := repository.sha(revision), {}).get(path)) is None:
            return self.missing("EntryNotFound")
        return self.answer(data, headers={"ETag": f'"{_oid(data)}"', "X-Repo-Commit": sha})

    def missing(self, code):
        self.answer({"error": code}, 404, {"X-Error-Code": code})

    def answer(self, content, status=200, headers=None):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)


def _oid(data):
    return hashlib.sha1(data).hexdigest()
