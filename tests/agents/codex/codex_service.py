"""Stands in for OpenAI's service on loopback, and keeps the bearer token of each turn."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tuilab.agents.registry import adapter_for
from tuilab.model.replies import Run
from tuilab.model.responses import Responses
from tuilab.model.wire import Answer, Request

ADAPTER = adapter_for("codex")


class Service(ThreadingHTTPServer):
    """Answers the first turn with `command`, if given, and all others with text, or else with `status`."""

    def __init__(self, command="", status=200):
        super().__init__(("127.0.0.1", 0), Handler)
        self.command, self.status = command, status
        self.bearers, self.bodies = [], {}
        self.url = f"http://127.0.0.1:{self.server_port}"
        addresses = f'openai_base_url = "{self.url}/v1"\nchatgpt_base_url = "{self.url}/backend-api"\n'
        (Path.home() / ".codex/config.toml").write_text(addresses)
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.endswith("/accounts/check"):
            # A ChatGPT login does not start until it knows where its workspace is served.
            origin = self.server.url.replace("http:", "https:")
            routing = {"workspace_backend_origin": origin, "account_routing_override": "NO_CONSTRAINT"}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"accounts": [{"id": "dummy", **routing}]}).encode())
            return
        # 426 makes Codex give up its WebSocket for plain HTTP.
        self.send_error(426 if self.path.endswith("/responses") else 404)

    def do_POST(self):
        service = self.server
        service.bodies[self.path] = self.rfile.read(int(self.headers["Content-Length"])).decode("latin-1")
        if not self.path.endswith("/responses"):
            return self.send_error(404)
        # A ChatGPT login compresses the body, so the offered tools are taken as known.
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, {}, {"exec": {}}, [])
        answer = Answer(str(len(service.bearers)), "Hello from the service.")
        if ADAPTER.is_turn(request):
            if service.command and not service.bearers:
                answer = Answer("0", calls={"call_0": ADAPTER.tool_call(Run(service.command), request)})
            service.bearers.append(self.headers["Authorization"].removeprefix("Bearer "))
        self.send_response(service.status)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        good = b"".join(chunk.data for chunk in Responses().stream(answer, request))
        return self.wfile.write(good if service.status == 200 else json.dumps({"error": {}}).encode())

    def log_message(self, *_):
        pass
