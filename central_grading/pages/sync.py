"""The one address that devices post to."""

import logging

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from central_grading.programme.accounts import device_with
from central_grading.receiving import posts
from firmware_app.domain import wire
from firmware_app.domain.errors import InputError

_RETRY_AFTER_S = "60"


@login_not_required
@csrf_exempt
@require_POST
def sync(request: HttpRequest) -> HttpResponse:
    try:
        device = device_with(request.headers.get("Authorization", "").removeprefix("Bearer "))
        if device is None:
            return _refusal(401, "This device's token is unknown or revoked. Ask for a new one.")
        if len(request.body) != int(request.headers.get("Content-Length") or 0):
            return HttpResponse(status=503)
        return _message(200, posts.answer(device, request.body))
    except RequestDataTooBig:
        return _refusal(413, "The message is too large.")
    except posts.WrongStore as error:
        return _refusal(401, str(error))
    except InputError as error:
        return _refusal(400, str(error))
    except UnreadablePostError:
        return HttpResponse(status=503)
    except (DatabaseError, OSError):
        logging.exception("A message could not be stored")
        return HttpResponse(status=503, headers={"Retry-After": _RETRY_AFTER_S})


def _refusal(status: int, why: str) -> HttpResponse:
    return _message(status, wire.Refusal(why))


def _message(status: int, message: object) -> HttpResponse:
    return HttpResponse(wire.encode(message), wire.CONTENT_TYPE, status)
