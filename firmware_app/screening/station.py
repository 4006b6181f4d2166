"""The camera and the analysis, on a thread of their own so that the screen never waits."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from firmware_app.cameras.camera import STOPPED, Camera, CameraError, CameraFile
from firmware_app.cameras.claims import claim_of
from firmware_app.cameras.folders import fingerprint
from firmware_app.domain.arrivals import Claim
from firmware_app.domain.errors import EyecampError, PhotoError
from firmware_app.domain.findings import Eye
from firmware_app.photo.pixels import Rgb
from firmware_app.photo.reader import CUT_SHORT, read_bytes
from firmware_app.records.store import open_store
from firmware_app.records.visits import Photograph
from firmware_app.screening.camera_choice import open_camera
from firmware_app.screening.casework import attach
from firmware_app.screening.desk import Desk
from firmware_app.screening.erasing import UNCHECKED, check_card
from firmware_app.screening.examine import Examiner, examiner_in, side_by_side
from firmware_app.screening.intake import Studied, keep, study, take_in
from firmware_app.screening.matching import match_new
from firmware_app.screening.settings import Settings

POLL_S = 0.5
_AFTER_A_FAULT_S = 4.0


@dataclass(frozen=True)
class News:
    status: str
    stored: bool = False
    problem: str = ""
    preview: Rgb | None = None


class Station(threading.Thread):
    """`tell` is called on this thread."""

    def __init__(self, desk: Desk, settings: Settings, tell: Callable[[News], object]) -> None:
        super().__init__(daemon=True)
        self._outline, self._settings, self._tell = desk, settings, tell
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._stopping = False
        self._unmatched = True  # a power cut may have come between storing and matching
        self._camera = Camera()
        self._free = threading.Event()
        self.wants_preview = False

    @property
    def _examiner(self) -> Examiner:
        """The models may be changed while a camp is open."""
        return examiner_in(self._desk.store.home)

    def capture(self, visit: str, eye: Eye) -> None:
        """Now or never: a frame that waited its turn could show the next person."""
        if not (self._free.is_set() and self.is_alive()):
            raise CameraError("NOT TAKEN. The camera is not ready. Wait, and press the key again.")
        self._free.clear()
        self._jobs.put(partial(self._capture, visit, eye))

    def check_card(self) -> Future[str]:
        """Whether the card is safe to erase, in words."""
        answer: Future[str] = Future()

        def job() -> None:
            try:
                answer.set_result(
                    check_card(self._desk.store, self._camera, lambda: self._stopping)
                )
            finally:
                if not answer.done():
                    answer.set_result(UNCHECKED)

        self._jobs.put(job) if self.is_alive() else answer.set_result(UNCHECKED)
        return answer

    def stop(self) -> None:
        self._stopping = True
        self._jobs.put(None)
        self.join()

    def run(self) -> None:
        try:
            with open_store(self._outline.store.home) as store:
                self._desk = replace(self._outline, store=store)
                examiner_in(store.home)  # loaded before the first person waits for it
                camera = open_camera(self._settings, store.home, self._desk.practice)
                with closing(camera) as self._camera:
                    self._serve()
        except (EyecampError, OSError) as error:
            self._tell(News(STOPPED, problem=str(error)))

    def _serve(self) -> None:
        wait = 0.0
        self._free.set()
        while not self._stopping:
            try:
                job = self._jobs.get(timeout=wait)
            except queue.Empty:
                job = self._look
            try:
                wait = POLL_S
                if job:
                    job()
            except Exception as error:  # whatever failed, the next person must still be served
                plain = isinstance(error, EyecampError | OSError)
                problem = str(error) if plain else f"The camera failed ({type(error).__name__})."
                self._tell(News(self._camera.status, stored=True, problem=problem))
                wait = _AFTER_A_FAULT_S

    def _look(self) -> None:
        camera, inbox = self._camera, self._desk.store.inbox
        fresh = []
        for file in camera.ready():
            try:
                known_by = fingerprint(file.path)
            except OSError:  # it is refused, on its own, when it is read
                known_by = ""
            if known_by and inbox.has_seen(file.name, known_by):
                camera.done(file)
            else:
                fresh.append((file, known_by))
        if fresh:
            self._desk.store.require_room()
        unfinished = 0
        for count, ((file, known_by), studied) in enumerate(
            zip(fresh, side_by_side(self._study, (file for file, _ in fresh)), strict=True), 1
        ):
            if self._stopping:
                return
            if studied is None:
                unfinished += 1
                continue
            take_in(self._desk, studied, known_by)
            camera.done(file)
            self._unmatched = True
            self._tell(News(f"reading {count} of {len(fresh)}"))
        matching = self._unmatched and not (unfinished or camera.settling)
        if matching:
            match_new(self._desk)
            self._unmatched = False
        status = "waiting for a file" if unfinished else camera.status
        self._tell(News(status, matching, preview=camera.preview() if self.wants_preview else None))

    def _study(self, file: CameraFile) -> Studied | None:
        """None while the file may yet be finished."""
        try:
            content = read_bytes(file.path)
        except PhotoError as error:
            if not file.overdue:
                return None
            nothing = study(self._examiner, self._camera.source, file.name, b"", Claim())
            return replace(nothing, arrived=replace(nothing.arrived, error=str(error)))
        claim = claim_of(file.name, content, self._settings.numbers_are_ids)
        studied = study(self._examiner, self._camera.source, file.name, content, claim)
        cut_short = studied.arrived.error == CUT_SHORT or not content.strip(b"\0")
        return None if cut_short and not file.overdue else studied

    def _capture(self, visit: str, eye: Eye) -> None:
        camera = self._camera
        try:
            self._tell(News("HOLD STILL"))
            content = camera.capture(eye)
            self._tell(News(f"analysing the {eye.value} eye"))
            studied = study(self._examiner, camera.source, "", content, Claim(eye=eye))
            if studied.arrived.error:
                raise PhotoError(f"RETAKE. {studied.arrived.error}")
            taken = keep(self._desk.store, studied)
            photograph = Photograph(eye, taken.sha256, taken.findings, None, taken.bundle)
            attach(self._desk, visit, photograph)
        finally:
            self._free.set()
        self._tell(News(camera.status, stored=True))
