"""A stand-in for an outside service, on loopback."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: bytes | str | dict | list = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@contextmanager
def serving(respond, tls=None, listener=None):
    """Yield the address of a server that answers each Request with `respond`'s Reply, or hangs up on None."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self):
            with suppress(ConnectionError):
                super().handle()

        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = respond(Request(self.command, self.path, self.headers, body))
            if reply is None:
                self.close_connection = True
                return
            content, headers = reply.body, reply.headers
            if isinstance(content, dict | list):
                content, headers = json.dumps(content), {"Content-Type": "application/json"} | headers
            content = content.encode() if isinstance(content, str) else content
            self.send_response(reply.status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_DELETE = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if listener:
            server.socket.close()
            server.socket = listener
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.socket.getsockname()[1]}"
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def refusing():
    """Yield an address of our own at which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
