"""Photographs that are nobody's yet."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from firmware_app.domain.arrivals import Arrived
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.screening import matching
from firmware_app.screening.eyes import verdict
from firmware_app.tui.dialogs import Menu
from firmware_app.tui.page import Page, flow
from firmware_app.tui.picker import Picker
from firmware_app.tui.pictures import Picture
from firmware_app.tui.widgets import Rows, columns, plain

_NAME_END = 29
_WHY_ASIDE = (
    "Not a patient's eye",
    "From another camp",
    "Nobody knows whose",
    "Damaged, or a copy",
)


async def give(page: Page[Any], arrivals: Sequence[Arrived], visit: str) -> None:
    """All of them, or none."""
    eyes = []
    for arrived in arrivals:
        sides = [(eye, eye.value.capitalize()) for eye in Eye]
        eyes.append(arrived.eye or await page.ask(Menu(f"Which eye is {arrived.name}?", sides)))
        if eyes[-1] is None:
            return
    with page.desk.store.transaction():
        for arrived, eye in zip(arrivals, eyes, strict=True):
            matching.assign(page.desk, arrived, visit, eye)


class Held(Page[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "assign", "Give to", priority=True),
        Binding("space", "mark", "Mark"),
        Binding("f2", "mark_all", "Mark all"),
        Binding("f6", "put_aside", "Put aside"),
    ]

    def body(self) -> ComposeResult:
        self._rows: Rows[int] = Rows()
        self._held: dict[int, Arrived] = {}
        self._marked: set[int] = set()
        yield Static(id="about", classes="title")
        with Horizontal():
            yield self._rows
            yield Picture()

    def reload(self) -> None:
        self._held = {a.number: a for a in self.desk.store.inbox.held()}
        self._marked &= self._held.keys()
        self._rows.show([(number, self._row(arrived)) for number, arrived in self._held.items()])
        self.on_option_list_option_highlighted()

    def _row(self, arrived: Arrived) -> str:
        mark = "[x]" if arrived.number in self._marked else "[ ]"
        side = arrived.eye.value if arrived.eye else "?"
        return columns(
            (mark, 3),
            (side, 5),
            (self._disease(arrived), 6),
            (arrived.claim.card or "", 4),
            (arrived.name[-_NAME_END:], _NAME_END),
        )

    def _disease(self, arrived: Arrived) -> str:
        outcome = matching.shows_disease(self.desk, arrived)
        return outcome.value.upper() if outcome else ""

    def on_option_list_option_highlighted(self) -> None:
        arrived = self._held.get(self._rows.chosen or 0)
        lines = ["Every photograph is assigned.", "", ""]
        if arrived:
            likely = [
                self.desk.introduce(self.desk.whose(v))
                for v in matching.suggestions(self.desk, arrived)
            ]
            lines = [
                f"Held, because: {arrived.note or 'it has only just come'}",
                f"May be: {' or '.join(likely) or 'anyone'}"
                + " at an earlier camp" * (arrived.camp != self.desk.camp),
                verdict(arrived.findings, arrived.error).partition(":")[0],
            ]
        self.query_one("#about", Static).update(plain("\n".join([*lines, ""])))
        self.query_one(Picture).show(
            self.desk.store.picture(arrived.sha256 if arrived else None), field_only=True
        )

    def action_mark(self) -> None:
        self._marked ^= {self._rows.chosen or 0}
        self.redraw()
        if self._rows.chosen != max(self._held, default=None):
            self._rows.action_cursor_down()

    def action_mark_all(self) -> None:
        self._marked = set() if self._marked == self._held.keys() else set(self._held)
        self.redraw()

    def _chosen(self) -> list[Arrived]:
        numbers = self._marked or {self._rows.chosen or 0}
        return [arrived for number, arrived in self._held.items() if number in numbers]

    @flow
    async def action_assign(self) -> None:
        if chosen := self._chosen():
            if len({arrived.camp for arrived in chosen}) > 1:
                raise InputError("These are from different camps. Mark one person's.")
            named = [v for arrived in chosen for v in matching.suggestions(self.desk, arrived)]
            if visit := await self.ask(Picker(chosen[0].camp, len(chosen), named)):
                await give(self, chosen, visit)

    @flow
    async def action_put_aside(self) -> None:
        if chosen := self._chosen():
            text = f"Why put {len(chosen)} aside? The files stay in the store."
            if ill := sum(map(bool, map(self._disease, chosen))):
                text += f"\n\nCAREFUL. {ill} of them SHOW DISEASE. Someone needs an eye doctor."
            if why := await self.ask(Menu(text, [(why, why) for why in _WHY_ASIDE])):
                matching.put_aside(self.desk, chosen, why)
