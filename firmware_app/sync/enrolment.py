"""Which centre this device belongs to, and how its last sync went."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec

from firmware_app.domain.errors import InputError
from firmware_app.private_files import alone, write_durably

FILE = "centre.json"
_STATE = "sync.json"


class Enrolment(msgspec.Struct, frozen=True):
    url: str
    token: str
    reply_key: bytes
    authority: str = ""
    """A programme's own certificate authority, as PEM."""


class State(msgspec.Struct, frozen=True):
    """Times are by the device's clock, in seconds."""

    tried_at: float = 0
    succeeded_at: float = 0
    failures: int = 0
    wait_s: float = 0
    asked_to_wait: bool = False

    def seconds_left(self, now: float) -> float:
        """A clock that was set back must not put off the next try."""
        return max(0, self.tried_at + self.wait_s - now) if now >= self.tried_at else 0


def is_enrolled(home: Path) -> bool:
    return (home / FILE).exists()


def enrolment_in(home: Path) -> Enrolment:
    if not is_enrolled(home):
        raise InputError("This device has no centre yet. Join one with: eyecamp enrol URL TOKEN")
    try:
        return msgspec.json.decode((home / FILE).read_bytes(), type=Enrolment)
    except msgspec.MsgspecError as error:
        raise InputError(f"{home / FILE} is damaged. Enrol again.") from error


def state_in(home: Path) -> State:
    with suppress(OSError, msgspec.MsgspecError):
        return msgspec.json.decode((home / _STATE).read_bytes(), type=State)
    return State()


def save(home: Path, what: Enrolment | State) -> None:
    name = FILE if isinstance(what, Enrolment) else _STATE
    write_durably(home / name, msgspec.json.encode(what))


def only_sync(home: Path) -> AbstractContextManager[bool]:
    """Whether no other sync is running."""
    return alone(home / "sync.lock")
