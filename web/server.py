"""Waitress, set up for this app."""

import json
import logging
import socket
from typing import Any, cast

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from .app import MOST_UPLOAD, TOO_LARGE

THREADS = 8


class Refusal(ErrorTask):
    """Waitress refuses an oversized upload on its headers, before Flask sees it. This gives that the API's shape."""

    def execute(self) -> None:
        error = cast(Any, self.request).error
        body = json.dumps({"error": TOO_LARGE if error.code == 413 else error.reason}).encode()
        self.status, self.content_length, self.close_on_finish = (
            f"{error.code} {error.reason}",
            len(body),
            True,
        )
        self.response_headers = [("Content-Type", "application/json"), ("Connection", "close")]
        self.write(body)


class Channel(HTTPChannel):
    error_task_class = Refusal


def waitress_server(app: Flask, listener: socket.socket) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A page of thumbnails always queues.
    server: Any = create_server(app, sockets=[listener], threads=THREADS, max_request_body_size=MOST_UPLOAD)
    server.channel_class = Channel
    return server
