"""The lock screen. It shows nothing about any patient."""

import time

from textual.app import ComposeResult
from textual.widgets import Input, Static

from firmware_app.tui.page import Page

_FREE_TRIES = 3
_LONGEST_WAIT_S = 300


class Lock(Page[bool]):
    _wrong, _not_before, _refusal = 0, 0.0, ""

    def body(self) -> ComposeResult:
        yield Static("\neyecamp is locked. Type the PIN, and press Enter.\n")
        yield Input(password=True)

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "back"

    def message(self) -> str:
        return self._refusal

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.input.value = ""
        if time.monotonic() >= self._not_before:
            if self.eyecamp.settings.opens_with(event.value.strip()):
                self.leave(True)
                return
            self._wrong += 1
            wait = min(2**self._wrong, _LONGEST_WAIT_S) * (self._wrong > _FREE_TRIES)
            self._not_before = time.monotonic() + wait
        left = self._not_before - time.monotonic()
        self._refusal = f"Wait {left:.0f} seconds, then try again." if left > 0 else "Wrong PIN."
        self.show_frame()
