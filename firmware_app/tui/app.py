"""The app: the open store, the camera's thread, and the lock."""

import asyncio
import time
import traceback
from contextlib import ExitStack, suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image
from rich.text import Text
from textual import events
from textual.app import App
from textual.message import Message

from firmware_app.domain.errors import EyecampError
from firmware_app.records.store import Store, open_store
from firmware_app.screening.closing import open_camp
from firmware_app.screening.courier import Courier
from firmware_app.screening.desk import PRACTICE, Desk
from firmware_app.screening.home import policy_in
from firmware_app.screening.settings import Settings, save_settings, settings_in
from firmware_app.tui.lock import Lock
from firmware_app.tui.page import Page
from firmware_app.tui.queue import Queue
from firmware_app.tui.rescue import Rescue
from firmware_app.tui.start import Start
from firmware_app.tui.visit import VisitPage
from firmware_app.tui.widgets import columns
from firmware_app.upkeep import appliance, updates

if TYPE_CHECKING:
    from firmware_app.screening.station import News, Station

_IDLE_CHECK_S = 5.0
SYNC_CHECK_S = 30.0
_A_NIGHT_S = 6 * 3600  # idle for this long, and the date must be confirmed again


def _clocks() -> tuple[float, float]:
    """The first stops while a laptop sleeps, and the second can be set back."""
    return time.monotonic(), time.time()


class _Heard(Message):
    def __init__(self, news: "News") -> None:
        super().__init__()
        self.news = news


class _Synced(Message):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text


class Eyecamp(App[None]):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    store: Store
    desk: Desk
    station: "Station"

    def __init__(self, home: Path, fault: str = "") -> None:
        super().__init__()
        self.animation_level = "none"
        self._open = ExitStack()
        self.home, self.fault = home, ""
        self.settings, self.message, self._status = Settings(), "", ""
        self._sitting: ExitStack | None = None
        self._touched = _clocks()
        self.courier = Courier(home, lambda text: self.post_message(_Synced(text)))
        self._open_store()
        self.fault = fault or self.fault

    def _open_store(self) -> None:
        self._open.close()
        try:
            self.settings = settings_in(self.home)
            self.store, self.fault = self._open.enter_context(open_store(self.home)), ""
            policy_in(self.home)  # a faulty one is refused now, not in front of the first patient
        except EyecampError as error:
            self.fault = str(error)

    def reopen(self) -> None:
        """After the store has been replaced."""
        self._open_store()
        self.to_start()
        self.lock()

    @property
    def camera_status(self) -> str | None:
        return self._status if self._sitting else None

    @property
    def is_live(self) -> bool:
        return self.desk.practice or self.settings.camera.is_live

    @property
    def is_at_camp(self) -> bool:
        return self._sitting is not None

    @property
    def _idle_s(self) -> float:
        return max(now - then for now, then in zip(_clocks(), self._touched, strict=True))

    def heading(self, width: int) -> str:
        if self._sitting is None:
            return " eyecamp"
        sitting = self.desk.sitting
        place = (
            "PRACTICE: no real records"
            if self.desk.practice
            else f"{sitting.place}, {sitting.operator}"
        )
        rest = f"{sitting.today}  {self._status} "
        return columns((f" {place}", max(0, width - len(rest) - 1)), (rest, len(rest)))

    def say(self, text: str) -> None:
        self.message = text
        if isinstance(self.screen, Page):
            self.screen.show_frame()

    def on_mount(self) -> None:
        self.to_start()
        self.lock()
        self.set_interval(min(_IDLE_CHECK_S, 30 * self.settings.lock_minutes), self._lock_if_idle)
        self.set_interval(SYNC_CHECK_S, self.courier.start)
        self.call_after_refresh(appliance.announce_ready)
        self.run_worker(self._install_update, thread=True)

    def _install_update(self) -> None:
        try:
            said = updates.install_waiting(self.home)
        except (EyecampError, OSError) as error:
            said = str(error)
        if said:
            self.post_message(_Synced(said))

    def on_unmount(self) -> None:
        self.courier.stop()
        self._leave()
        self._open.close()

    def to_start(self) -> None:
        self._leave()
        if self.fault:
            self._show_only(Rescue())
        else:
            self._show_only(Start(self.store.camps.last_sitting(), self.settings))

    def begin(self, place: str, operator: str, today: date, practice: bool = False) -> None:
        sitting = ExitStack()
        store = sitting.enter_context(open_store(self.home / PRACTICE)) if practice else self.store
        self.desk, self._sitting = open_camp(store, place, operator, today, practice), sitting
        self._start_station()
        sitting.callback(lambda: self.station.stop())
        self._show_only(Queue())

    def _leave(self) -> None:
        if self._sitting:
            self._sitting.close()
        self._sitting = None

    def _show_only(self, page: Start | Queue | Rescue) -> None:
        while len(self.screen_stack) > 1:
            self.pop_screen()
        self.push_screen(page)

    def _start_station(self) -> None:
        from firmware_app.screening.station import Station  # loads the models' libraries

        self._status = "starting"
        self.station = Station(
            self.desk, self.settings, lambda news: self.post_message(_Heard(news))
        )
        self.station.start()

    def revive_station(self) -> None:
        if self._sitting and not self.station.is_alive():
            self._start_station()

    def change_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            save_settings(self.home, settings)
            before, self.settings = self.settings, settings
            if self._sitting and not settings.same_camera_as(before):
                self.station.stop()
                self._start_station()

    def on__heard(self, heard: _Heard) -> None:
        news, page = heard.news, self.screen
        changed = news.status != self._status or bool(news.problem)
        self._status, self.message = news.status, news.problem or self.message
        if self._sitting is None or not isinstance(page, Page) or not page.is_mounted:
            return
        if news.stored:
            page.redraw()
        elif changed:
            page.show_frame()
        if news.preview is not None and isinstance(page, VisitPage):
            page.preview(Image.fromarray(news.preview))

    def on__synced(self, synced: _Synced) -> None:
        self.message = synced.text or self.message
        if isinstance(self.screen, Page) and self.screen.is_mounted:
            self.screen.redraw()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            overnight = self._idle_s > _A_NIGHT_S
            self._touched = _clocks()
            if overnight:
                self.to_start()
                self.lock()
                return
            if self.message:
                self.say("")
            await self._caught_up()
        await super().on_event(event)

    async def _caught_up(self) -> None:
        """A scanner's Enter must not overtake its letters, nor a letter land in the last field."""
        for receiver in (self.focused, self.screen):
            done = asyncio.Event()
            if receiver and receiver.call_later(done.set):
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(done.wait(), 1)

    def lock(self) -> None:
        if self.settings.pin_hash and not isinstance(self.screen, Lock):
            self.push_screen(Lock())

    def _lock_if_idle(self) -> None:
        if self._idle_s > 60 * self.settings.lock_minutes:
            self.lock()

    @property
    def crash(self) -> BaseException | None:
        return getattr(self._exception, "error", self._exception)

    def _fatal_error(self) -> None:
        """Textual's own report prints every variable, and so patients' details."""
        error = self.crash
        last = traceback.extract_tb(error.__traceback__)[-1] if error else None
        where = f" at {Path(last.filename).name}:{last.lineno}" if last else ""
        self.panic(
            Text(f"eyecamp stopped ({type(error).__name__}{where}). What was saved is safe.")
        )
