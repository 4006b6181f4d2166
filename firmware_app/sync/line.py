"""One request to the centre, and telling its answer from anyone else's."""

import ssl
from contextlib import suppress
from datetime import datetime, timezone
from email.utils import parsedate_to_datetime
from typing import TypeVar

import urllib3

from firmware_app.domain import wire
from firmware_app.domain.errors import EyecampError
from firmware_app.sync.enrolment import Enrolment

_TIMEOUT = urllib3.Timeout(connect=15, read=90)
_LONGEST_WAIT_S = 24 * 3600
_NOT_YET_VALID, _EXPIRED = 9, 10  # OpenSSL's
_Answer = TypeVar("_Answer", wire.Reply, wire.Progress, wire.Part)


class Offline(Exception):
    """A normal state. It passes without anybody doing anything."""

    def __init__(self, why: str, wait_s: float | None = None) -> None:
        super().__init__(why)
        self.wait_s = wait_s


class Refused(EyecampError):
    """Somebody must put it right."""


class Unwanted(Refused):
    """The fault is in this message alone."""


class Line:
    def __init__(self, enrolment: Enrolment) -> None:
        context = ssl.create_default_context(cadata=enrolment.authority or None)
        headers = {"Authorization": f"Bearer {enrolment.token}", "Content-Type": wire.CONTENT_TYPE}
        self._url = f"{enrolment.url}/sync"
        self._pool = urllib3.PoolManager(
            headers=headers, ssl_context=context, timeout=_TIMEOUT, retries=False
        )

    def close(self) -> None:
        self._pool.clear()

    def ask(self, message: wire.Request, expected: type[_Answer]) -> _Answer:
        try:
            response = self._pool.request(
                "POST", self._url, body=wire.encode(message), redirect=False, preload_content=False
            )
            content = response.read(wire.MOST_MESSAGE_BYTES, decode_content=False)
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise _failure(error) from error
        if len(content) == wire.MOST_MESSAGE_BYTES:
            response.close()
        response.release_conn()
        if response.status == 429 or response.status >= 500:
            raise Offline("the centre is busy or down", _retry_after(response.headers))
        with suppress(ValueError):
            if response.status != 200:
                why = f"The centre refused: {wire.decode(content, wire.Refusal).why}"
                raise Refused(why) if response.status == 401 else Unwanted(why)
            if (answer := wire.decode(content, expected)).nonce == message.nonce:
                return answer
        if response.status == 413:
            raise Unwanted("Something on the way to the centre refuses messages of this size.")
        raise Offline("something other than the centre answered, such as a Wi-Fi sign-in page")


def _failure(error: Exception) -> Exception:
    cause = error.args[0] if error.args else None
    if not isinstance(cause, ssl.SSLCertVerificationError):
        return Offline("the centre cannot be reached")
    clock = f"This device's clock says {datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC"
    code = getattr(cause, "verify_code", None)
    if code == _NOT_YET_VALID:
        return Refused(f"{clock}, before the centre's certificate was made. Set the clock.")
    if code == _EXPIRED:
        return Refused(
            f"{clock}, after the centre's certificate ran out. Set the clock or, if it is right, "
            "tell the centre."
        )
    return Refused(
        "The certificate at that address cannot be trusted, so nothing was sent. If this Wi-Fi "
        "has a sign-in page, sign in first."
    )


def _retry_after(headers: urllib3.HTTPHeaderDict) -> float | None:
    """A date is taken against the server's own clock."""
    text = headers.get("Retry-After", "").strip()
    with suppress(ValueError, TypeError):
        if text.isdecimal():
            return min(int(text), _LONGEST_WAIT_S)
        sent = headers.get("Date")
        now = parsedate_to_datetime(sent) if sent else datetime.now(timezone.utc)
        return min(max(0, (parsedate_to_datetime(text) - now).total_seconds()), _LONGEST_WAIT_S)
    return None
