"""Questions: a menu, and a form."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Input, Static

from firmware_app.domain.errors import EyecampError, InputError
from firmware_app.tui.page import Page
from firmware_app.tui.widgets import Choice, Rows, plain

_Value = TypeVar("_Value")
YES_NO = {"yes": "yes", "no": "no"}
_SCANNER_S = 0.3


class Menu(Page[_Value]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "Choose", priority=True)]
    needs_camp = False

    def __init__(self, text: str, options: Sequence[tuple[_Value, str]]) -> None:
        super().__init__()
        self._text, self._options = text, options
        self._rows: Rows[_Value] = Rows()
        self._typed_at = 0.0

    def body(self) -> ComposeResult:
        yield Static(plain(f"\n{self._text}\n"))
        yield self._rows

    def reload(self) -> None:
        self._rows.show(self._options)

    def on_key(self, event: events.Key) -> None:
        if event.is_printable:
            self._typed_at = time.monotonic()

    def action_choose(self) -> None:
        if time.monotonic() - self._typed_at > _SCANNER_S:  # a stray scan ends in Enter too
            self.leave(self._rows.chosen)


def confirmation(text: str, yes: str, no: str = "No, go back") -> Menu[bool]:
    return Menu(text, [(True, yes), (False, no)])


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    value: str = ""
    options: Mapping[str, str] | None = None
    """Makes it a choice, which must be answered."""
    hint: str = ""
    secret: bool = False


class Answers(dict[str, str]):
    last_read: str | None = None

    def read(self, key: str, parse: Callable[[str], _Value]) -> _Value:
        """If `parse` refuses, the cursor goes to this field."""
        self.last_read = key
        value = parse(self[key])
        self.last_read = None
        return value


def filled(answers: Answers) -> Answers:
    if not all(answers.values()):
        raise InputError("Please fill in every line.")
    return answers


class Form(Page[_Value], Generic[_Value]):
    """It stays, with all that was typed, until `submit` takes the answers."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "next", "Next", priority=True),
        Binding("down", "step(1)", show=False, priority=True),
        Binding("up", "step(-1)", show=False, priority=True),
        Binding("f10", "save", "Save"),
    ]

    def __init__(
        self, title: str, fields: Sequence[Field], submit: Callable[[Answers], _Value]
    ) -> None:
        super().__init__()
        self._title, self._fields, self._submit = title, fields, submit
        self._inputs: dict[str, Input | Choice] = {}

    def body(self) -> ComposeResult:
        yield Static(plain(self._title), classes="title")
        with VerticalScroll(can_focus=False):
            for f in self._fields:
                self._inputs[f.key] = (
                    Choice(f.options, f.value)
                    if f.options
                    else Input(f.value, f.hint, password=f.secret, max_length=400, id=f.key)
                )
                with Horizontal(classes="row"):
                    yield Static(plain(f.label), classes="label")
                    yield self._inputs[f.key]

    def on_mount(self) -> None:
        for widget in self.query(Input):
            widget.cursor_blink = False

    def action_step(self, by: int) -> None:
        inputs: list[Any] = list(self._inputs.values())
        place = inputs.index(self.focused) if self.focused in inputs else -by
        self.set_focus(inputs[max(0, min(place + by, len(inputs) - 1))])

    def action_next(self) -> None:
        if self.focused is list(self._inputs.values())[-1]:
            self.action_save()
        else:
            self.action_step(1)

    def action_save(self) -> None:
        answers = Answers({key: widget.value.strip() for key, widget in self._inputs.items()})
        try:
            for field in self._fields:
                if field.options and answers[field.key] not in field.options:
                    answers.last_read = field.key
                    raise InputError(f"Please answer: {field.label}")
            self.accept(self._submit(answers))
        except (EyecampError, OSError) as error:
            self.say(str(error))
            if answers.last_read:
                self.set_focus(self._inputs[answers.last_read])

    def accept(self, value: _Value) -> None:
        self.leave(value)
