"""Enrol and sync over the network, with backoff between runs."""

import random
import secrets
import ssl
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from firmware_app.domain import wire
from firmware_app.domain.addresses import checked_url
from firmware_app.domain.errors import InputError
from firmware_app.domain.sealing import Token
from firmware_app.records.journal import new_id
from firmware_app.records.store import Store
from firmware_app.sync import enrolment
from firmware_app.sync.enrolment import Enrolment, State
from firmware_app.sync.errand import Errand
from firmware_app.sync.line import Line, Offline, Refused
from firmware_app.sync.unpacking import Tally

_FIRST_WAIT_S = 30
_LONGEST_OFFLINE_WAIT_S = 120  # a connection may last only minutes
_LONGEST_REFUSED_WAIT_S = 3600
_BETWEEN_SYNCS_S = 300
BUSY = "A sync is running already."


@dataclass(frozen=True)
class Outcome:
    tally: Tally
    waiting: int
    interrupted: str = ""

    def __str__(self) -> str:
        last = f"Visits waiting to sync: {self.waiting}." if self.waiting else "Nothing is waiting."
        return "\n".join(filter(None, [*self.tally.lines(), self.interrupted, last]))


def enrol(
    store: Store, url: str, token: str, authority: Path | None = None, offline: bool = False
) -> str:
    reply_key = secrets.token_bytes(32)
    with suppress(InputError):  # replies to the old key may be on their way
        reply_key = enrolment.enrolment_in(store.home).reply_key
    pem = _authority(authority) if authority else ""
    new = Enrolment(checked_url(url), str(Token.parse(token)), reply_key, pem)
    done = "Enrolled, without checking the address or the token."
    if not offline:
        with closing(Line(new)) as line:
            try:
                name = line.ask(wire.Post(new_id(), store.outbox.store_id), wire.Reply).name
            except Offline as why:
                raise InputError(
                    f"Not enrolled: {why}. Check the address. With no network, enrol offline."
                ) from why
        done = f"Enrolled at {new.url} as {name}."
    enrolment.save(store.home, new)
    enrolment.save(store.home, State())
    return done


def _authority(path: Path) -> str:
    try:
        ssl.create_default_context(cadata=(pem := path.read_text()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{path} is not a certificate in PEM form.") from error
    return pem


def _sleep(seconds: float) -> bool:
    time.sleep(seconds)
    return False


def sync(store: Store, by_timer: bool = False, pause: Callable[[float], bool] = _sleep) -> Outcome:
    """A person may try again at once, unless the centre has asked for a pause. A timer waits."""
    enrolled, tally = enrolment.enrolment_in(store.home), Tally()
    with enrolment.only_sync(store.home) as alone:
        state = enrolment.state_in(store.home)
        left = state.seconds_left(time.time()) if by_timer or state.asked_to_wait else 0
        if not alone:
            interrupted = BUSY
        elif left:
            why = "The centre asked for a pause. " * state.asked_to_wait
            interrupted = f"{why}The next try is in {left:.0f} s."
        else:
            with closing(Line(enrolled)) as line:
                interrupted = _try(store, Errand(store, line, tally, pause), state)
    return Outcome(tally, store.outbox.count_visits(), interrupted)


def _try(store: Store, errand: Errand, before: State) -> str:
    def failed(longest_s: float, asked_s: float | None = None) -> None:
        backoff = min(_FIRST_WAIT_S * 2 ** min(before.failures, 10), longest_s)
        wait_s = asked_s or backoff * random.uniform(0.7, 1)
        state = State(time.time(), before.succeeded_at, before.failures + 1, wait_s, bool(asked_s))
        enrolment.save(store.home, state)

    try:
        errand.run()
    except Offline as offline:
        failed(_LONGEST_OFFLINE_WAIT_S, offline.wait_s)
        return f"Offline: {offline}. Nothing is lost."
    except Refused:
        failed(_LONGEST_REFUSED_WAIT_S)
        raise
    enrolment.save(store.home, State(time.time(), time.time(), 0, _BETWEEN_SYNCS_S))
    return ""
