"""Sync in a thread of its own, so that screening never waits for the network."""

import threading
from collections.abc import Callable
from pathlib import Path

from firmware_app.domain.errors import EyecampError
from firmware_app.records.store import open_store
from firmware_app.sync.enrolment import is_enrolled


class Courier:
    def __init__(self, home: Path, tell: Callable[[str], object]) -> None:
        self._home, self._tell = home, tell
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._asked = False

    def start(self, by_timer: bool = True) -> None:
        """A timer's sync speaks only of recalls and faults."""
        self._asked = self._asked or not by_timer
        if is_enrolled(self._home) and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._run, args=[by_timer], daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stop.set()

    def _run(self, by_timer: bool) -> None:
        from firmware_app.sync.network import sync

        try:
            with open_store(self._home) as store:
                outcome = sync(store, by_timer, self._stop.wait)
            tally = outcome.tally
            changed = any(tally.counts.values())
            pressing = tally.faults or tally.counts["People to recall"]
            text = str(outcome) if self._asked or pressing else ""
        except (EyecampError, OSError) as error:
            changed, text = False, f"Sync failed. {error}"
        self._asked = False
        if (text or changed) and not self._stop.is_set():
            self._tell(text)
