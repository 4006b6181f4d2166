"""A page with a search line above a list."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Static

from firmware_app.domain.tokens import scanned
from firmware_app.tui.page import Page
from firmware_app.tui.widgets import Rows, plain

_Result = TypeVar("_Result")
Listing = tuple[Sequence[str], Sequence[tuple[str, str]]]
"""Lines above the list, and its rows, each with the id that it stands for."""


class Finding(Page[_Result]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)", show=False),
        Binding("down", "step(1)", show=False),
    ]

    def listing(self, typed: str) -> Listing:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        self._search = Input("", "ID, token, name or phone", max_length=100, select_on_focus=False)
        self._search.cursor_blink = False
        self._rows: Rows[str] = Rows()
        self._rows.can_focus = False
        self._listed = ""
        with Horizontal(classes="row"):
            yield Static("Find or scan:", classes="label")
            yield self._search
        yield Static(id="notes", classes="title")
        yield self._rows

    def on_input_changed(self) -> None:
        self.redraw()

    def reload(self) -> None:
        typed = scanned(self._search.value)
        notes, rows = self.listing(typed)
        self.query_one("#notes", Static).update(plain("\n".join(notes)))
        self._rows.show(rows, stay=typed == self._listed)
        self._listed = typed

    def take_choice(self) -> tuple[str | None, str]:
        """The row under the cursor and what was typed. The search line is left empty."""
        if scanned(self._search.value) != self._listed:  # a scanner's Enter outruns the list
            self.reload()
        self._search.value = ""
        return self._rows.chosen, self._listed

    def action_step(self, by: int) -> None:
        self._rows.action_cursor_down() if by > 0 else self._rows.action_cursor_up()
