"""Widgets that show users' text as text, in ASCII frames."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.cells import set_cell_size
from textual import events
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from firmware_app.domain.labels import printable

_ONE_WORD_S = 0.8
_Value = TypeVar("_Value")


def plain(text: str, style: str = "") -> Content:
    return Content.styled(printable(text), style) if style else Content(printable(text))


def columns(*cells: tuple[str, int]) -> str:
    return " ".join(
        set_cell_size(printable(text).replace("\n", " "), width) for text, width in cells
    )


class Rows(OptionList, Generic[_Value]):
    """A list whose cursor stays on its item when the list changes under it."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: list[tuple[_Value, str]] = []

    @property
    def chosen(self) -> _Value | None:
        return None if self.highlighted is None else self._shown[self.highlighted][0]

    def show(self, rows: Sequence[tuple[_Value, str]], stay: bool = True) -> None:
        if list(rows) == self._shown:
            return
        values, chosen, place = [value for value, _ in rows], self.chosen, self.highlighted or 0
        self._shown = list(rows)
        self.set_options([plain(text) for _, text in rows])
        place = values.index(chosen) if chosen is not None and chosen in values else place
        self.highlighted = (min(place, len(rows) - 1) if stay else 0) if rows else None


class Choice(Static, can_focus=True):
    """One of a few words. Its first letter picks it."""

    BINDINGS: ClassVar[list[BindingType]] = [("left", "step(-1)"), ("right", "step(1)")]

    def __init__(self, options: Mapping[str, str], value: str) -> None:
        super().__init__()
        self._options, self.value = options, value
        self._typed, self._typed_at = "", 0.0

    def render(self) -> Content:
        marks = (
            f"({'*' if key == self.value else ' '}) {word}" for key, word in self._options.items()
        )
        line = " ".join(marks)
        if len(line) > self.size.width:
            line = f"< {self._options.get(self.value, '')} >  (left and right arrows)"
        return plain(line)

    def action_step(self, by: int) -> None:
        keys = list(self._options)
        self.value = keys[(keys.index(self.value) + by) % len(keys) if self.value in keys else 0]
        self.refresh()

    def on_key(self, event: events.Key) -> None:
        """Letters typed together spell one word, so the n in 'unknown' never means no."""
        if event.is_printable:
            together = event.time - self._typed_at < _ONE_WORD_S
            self._typed = self._typed * together + (event.character or "").lower()
            self._typed_at = event.time
            found = [
                key for key, word in self._options.items() if word.lower().startswith(self._typed)
            ]
            self.value = found[0] if found else self.value
            self.refresh()
