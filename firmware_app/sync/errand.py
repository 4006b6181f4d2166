"""Send all that waits over one connection, the most needed first."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from firmware_app.domain import wire
from firmware_app.records.store import Store
from firmware_app.sync import packing
from firmware_app.sync.fetching import fetch_update
from firmware_app.sync.line import Line, Offline, Unwanted
from firmware_app.sync.unpacking import Tally, take

FILES_A_POST = 12
_PAUSES_S = (0.3, 1, 3)
_SHORT_WAIT_S = 20
_Answer = TypeVar("_Answer", wire.Reply, wire.Progress, wire.Part)


class Errand:
    def __init__(
        self, store: Store, line: Line, tally: Tally, pause: Callable[[float], bool]
    ) -> None:
        """`pause` waits for some seconds, and says whether to stop."""
        self._store, self._line, self._tally, self._pause = store, line, tally, pause
        self._tried: set[object] = set()
        self._connected = self._letters = False

    def run(self) -> None:
        while self._step():
            pass
        with suppress(Unwanted):  # an older centre has none
            if fetch_update(self._store.home, self._part):
                self._tally.counts["Model updates, to be installed when the UI next starts"] += 1

    def _part(self, want: wire.Want) -> wire.Part:
        self._results()  # an urgent visit does not wait for the download
        return self._ask(want, wire.Part)

    def _step(self) -> bool:
        """Whether there may be more. Nothing is tried twice unless it has changed."""
        outbox = self._store.outbox
        self._results()
        files = [key for key in outbox.files() if key not in self._tried]
        for batch in packing.batches(files, FILES_A_POST):
            changes = self._store.changes_by_others()
            self._files(batch)
            if changes != self._store.changes_by_others() and self._results():
                return True
        self._post()
        while self._letters:
            self._post()
        return bool(self._new_visits() or set(outbox.files()) - self._tried or self._erasures())

    def _new_visits(self) -> list[tuple[str, int | None]]:
        outbox = self._store.outbox
        waiting = ((visit, outbox.revision(visit)) for visit in outbox.visits())
        return [each for each in waiting if each not in self._tried]

    def _erasures(self) -> list[str]:
        return [patient for patient in self._store.outbox.erasures() if patient not in self._tried]

    def _results(self) -> bool:
        """Whether there were any."""
        for erased in packing.batches(self._erasures(), wire.MOST_ITEMS):
            self._tried.update(erased)
            self._post(erased=erased)
        visits = self._new_visits()
        for batch in packing.batches(visits, packing.PARCELS_A_POST):
            self._tried.update(batch)
            self._parcels(packing.parcels(self._store, [v for v, _ in batch], self._tally.faults))
        return bool(visits)

    def _parcels(self, parcels: Sequence[wire.Parcel]) -> None:
        try:
            self._post(parcels=parcels)
        except Unwanted as error:
            if len(parcels) == 1:
                self._tally.faults[parcels[0].visit] = str(error)
            else:
                for parcel in parcels:
                    self._parcels([parcel])

    def _files(self, keys: Sequence[wire.FileKey]) -> None:
        self._tried.update(keys)
        sent, lost = list[wire.FileKey](), list[wire.FileKey]()
        for held in self._post(files=keys).holdings:
            if held.settled or not self._store.outbox.is_consented(held.key.visit):
                continue
            try:
                if content := packing.file_content(self._store, held.key):
                    self._send(packing.Cutter(held.key, content), held)
                (sent if content else lost).append(held.key)
            except Unwanted as error:
                self._tally.faults[held.key.visit] = f"A photograph was not sent. {error}"
        if sent or lost:
            self._post(files=(*sent, *lost), lost_files=lost)

    def _send(self, file: packing.Cutter, held: wire.Holding) -> None:
        offset = held.received if held.sha256 == file.sha256 else 0
        for _ in range(2 * (len(file.content) // wire.PIECE_BYTES + 2)):
            if offset >= len(file.content):
                return
            offset = self._ask(file.piece(offset), wire.Progress).received
        raise Unwanted("The centre keeps asking for the same piece.")

    def _post(self, **parts: Any) -> wire.Reply:
        reply = self._ask(packing.post(self._store, **parts), wire.Reply)
        self._letters = take(self._store, reply, self._tally)
        if reply.surviving is not None:
            self._tried.clear()
        return reply

    def _ask(self, message: wire.Request, expected: type[_Answer]) -> _Answer:
        """A connection that has worked gets a few more tries."""
        pauses, wait_s, asked = iter(_PAUSES_S), 0.0, None
        while not self._pause(wait_s):
            try:
                answer = self._line.ask(message, expected)
            except Offline as offline:
                usual = next(pauses, None)
                asked = offline.wait_s
                if usual is None or (
                    not self._connected if asked is None else asked > _SHORT_WAIT_S
                ):
                    raise
                wait_s = max(usual, asked or 0)
            else:
                self._connected = True
                return answer
        raise Offline("the sync was stopped", asked)
