"""Waitress, set up for this app."""

import json
import logging
import socket
import threading
from contextlib import suppress
from typing import Any, cast

from flask import Flask
from PIL import Image
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from cbir.analysis.decode import to_jpeg
from cbir.collection import Collection
from cbir.errors import CbirError
from cbir.models import siglip

from .app import MOST_UPLOAD, TOO_LARGE

THREADS = 8


class Refusal(ErrorTask):
    """Waitress refuses an oversized upload on its headers, before Flask sees it. This gives that the API's shape."""

    def execute(self) -> None:
        error = cast(Any, self.request).error
        message = TOO_LARGE if error.code == 413 else f"{error.reason}: {error.body}"
        body = json.dumps({"error": message}).encode()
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
    server: Any = create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=MOST_UPLOAD + 1,  # Waitress refuses this size too.
        clear_untrusted_proxy_headers=False,  # They only decide whether the cookie is Secure.
    )
    server.channel_class = Channel
    return server


def warm_up(photos: Collection) -> None:
    """Start loading the models, the compiled loops and the index, so that the first search doesn't wait for them.

    The models go first, since each takes twice its size while it loads. Python waits for their thread before it
    exits, as ONNX Runtime would abort otherwise. A search will meet any error again, and report it.
    """

    def load_models() -> None:
        with suppress(CbirError):
            photos.describe(blank := to_jpeg(Image.new("RGB", (64, 48))))
            with photos.database.transaction() as session:
                has_words = session.value("has_words")
            if has_words and siglip.is_prepared():
                from cbir.analysis.embeddings import image_embedding, text_embedding

                image_embedding(blank)
                text_embedding("")
        from cbir.index.bounds import compile_loops

        compile_loops()

    def load_index() -> None:
        models.join()
        with suppress(CbirError), photos.database.transaction(snapshot=True) as session:
            index, recipe = photos.index, photos.states.get(session).recipe
            index.labelled.get(session, recipe)
            index.unlabelled.get(session, recipe)
            for blocks in index.codes.values():
                blocks.get(session, recipe)

    models = threading.Thread(target=load_models)
    models.start()
    threading.Thread(target=load_index, daemon=True).start()
