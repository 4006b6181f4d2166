"""Gunicorn, started from Python."""

from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connections
from gunicorn.app.base import BaseApplication

THREADS = 16


class Server(BaseApplication):
    def __init__(self, **options: object) -> None:
        self._options = {
            "worker_class": "gthread",
            "threads": THREADS,
            "umask": 0o077,
            "keepalive": 75,
            "timeout": 120,
            "graceful_timeout": 5,
            "loglevel": "warning",
            "control_socket_disable": True,
        } | options
        connections.close_all()  # the workers are forked
        super().__init__()

    def load_config(self) -> None:
        for name in self._options.keys() & self.cfg.settings.keys():
            self.cfg.set(name, self._options[name])

    def load(self) -> Any:
        return get_wsgi_application()
