"""What is shown when screening cannot start."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from firmware_app.tui.device import device
from firmware_app.tui.page import Page, flow
from firmware_app.tui.widgets import plain


class Rescue(Page[None]):
    """In place of the start screen, when the store or the models cannot be used."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f3", "device", "Put it right"),
        Binding("escape", "back", "Try again", key_display="Esc"),
    ]

    def body(self) -> ComposeResult:
        yield Static(
            plain(f"\nSCREENING CANNOT START.\n\n{self.eyecamp.fault}\n\nNothing has been deleted.")
        )

    def action_back(self) -> None:
        self.eyecamp.reopen()

    @flow
    async def action_device(self) -> None:
        await device(self)
