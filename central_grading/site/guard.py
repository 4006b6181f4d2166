"""What holds for every response, and for the log."""

import logging
import traceback
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

_STALLED_S = 60
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_View = Callable[[HttpRequest], HttpResponseBase]


def guard(respond: _View) -> _View:
    def guarded(request: HttpRequest) -> HttpResponseBase:
        if connection := request.META.get("gunicorn.socket"):
            connection.settimeout(_STALLED_S)  # or a dropped phone line would hold its thread
        response = respond(request)
        response["Content-Security-Policy"] = _POLICY
        response["Cache-Control"] = "no-store"
        return response

    return guarded


class BareFormatter(logging.Formatter):
    """An exception's own text can quote a patient's record, so only its kind and place show."""

    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.getMessage()}"
        if record.exc_info and record.exc_info[0]:
            where = traceback.extract_tb(record.exc_info[2])[-4:]
            places = " ".join(f"{frame.filename}:{frame.lineno}" for frame in where)
            line += f": {record.exc_info[0].__name__} at {places}"
        return line
