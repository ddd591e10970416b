"""A server for one exhibition, to this computer alone.

It has no files to give: an address holds a model's number, never a path. It binds to loopback, and answers only to
that address's own names, so that a web site cannot reach it by pointing its own name at 127.0.0.1.
"""

import re
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, cast

from oldbones.diagnostics import OutputError
from oldbones.viewer.codes import CANNOT_SERVE
from oldbones.viewer.exhibits import MEDIA_TYPES, Exhibition, Part
from oldbones.viewer.page import page_of

_LOOPBACK = "127.0.0.1"
_PART_ADDRESS = re.compile(rf"/models/([0-9]{{1,9}})/({'|'.join(MEDIA_TYPES)})")


class Server(ThreadingTCPServer):
    """Not `ThreadingHTTPServer`, which looks up its own name on starting and can stall there for seconds."""

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port
    request_queue_size = 32

    def __init__(self, exhibition: Exhibition, port: int = 0) -> None:
        self.exhibition = exhibition
        self.page = page_of(exhibition, lambda index, part: f"models/{index}/{part}")
        self._busy = threading.Lock()  # one model in memory at a time
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except (OSError, OverflowError) as error:
            raise OutputError(CANNOT_SERVE(f"port {port} cannot be used: {error}")) from error
        self.url = f"http://{_LOOPBACK}:{self.server_address[1]}/"

    def answer(self, path: str) -> tuple[str, bytes] | None:
        """Return the media type and the body, or None if there is no such address."""
        if path == "/":
            return "text/html; charset=utf-8", self.page
        if not (match := _PART_ADDRESS.fullmatch(path)) or int(match[1]) >= len(self.exhibition.exhibits):
            return None
        part = cast(Part, match[2])
        with self._busy:
            return MEDIA_TYPES[part], self.exhibition.part(int(match[1]), part)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a browser hangs up on what it no longer needs
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def do_GET(self) -> None:
        if self.headers.get("Host", "").lower().partition(":")[0] not in (_LOOPBACK, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif (answer := self.server.answer(self.path.partition("?")[0])) is None:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            self._send(*answer)

    def _send(self, media_type: str, body: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")  # another run may have this port, and other models
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The library does not print."""
