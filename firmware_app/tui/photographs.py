"""A visit's photographs, one at a time, with what was measured."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Static

from firmware_app.domain.findings import Eye
from firmware_app.records.visits import Photograph
from firmware_app.screening import casework
from firmware_app.screening.eyes import verdict
from firmware_app.tui.dialogs import Answers, Field, Form, Menu
from firmware_app.tui.page import Page, flow
from firmware_app.tui.picker import Picker
from firmware_app.tui.pictures import Picture
from firmware_app.tui.widgets import plain
from firmware_app.tui.wording import haemoglobin_lines, scores

_TEXT_COLUMNS = 40


class Photographs(Page[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "step(1)", "Next", key_display="Arrows", priority=True),
        Binding("left", "step(-1)", show=False, priority=True),
        Binding("f5", "move", "Move"),
        Binding("f6", "withdraw", "Withdraw"),
    ]

    def __init__(self, visit: str) -> None:
        super().__init__()
        self._visit, self._place = visit, 0
        self._shown: Photograph | None = None

    def body(self) -> ComposeResult:
        yield Static(id="who", classes="title")
        with Horizontal():
            with VerticalScroll() as text:
                text.styles.width = _TEXT_COLUMNS
                yield Static(id="text")
            yield Picture(classes="large")

    def reload(self) -> None:
        store = self.desk.store
        who = self.desk.describe(self.desk.whose(store.visits.get(self._visit)))
        self.query_one("#who", Static).update(plain(who))
        photographs = sorted(store.visits.photographs(self._visit), key=lambda p: p.eye is Eye.LEFT)
        self._place %= max(1, len(photographs))
        self._shown = shown = photographs[self._place] if photographs else None
        lines = ["There is no photograph."]
        if shown:
            lines = [
                f"{shown.eye.value.upper()} EYE, photograph {self._place + 1} of {len(photographs)}"
            ]
            lines += [verdict(shown.findings, shown.doubt), ""]
        if shown and (seen := shown.findings):
            lines += scores(seen.dr, seen.glaucoma).split("; ")
            lines += [f"other finding {seen.other_finding.score:.2f}"] if seen.other_finding else []
            if found := seen.lesions:
                lines += [
                    f"microaneurysms {found.microaneurysms}, haemorrhages {found.haemorrhages}"
                ]
                lines += [
                    f"cotton wool {found.cotton_wool_spots}, exudate {found.exudate_fraction:.2%}"
                ]
            lines += ["", *haemoglobin_lines(seen.laguna)]
        self.query_one("#text", Static).update(plain("\n".join(["", *lines])))
        self.query_one(Picture).show(store.picture(shown.sha256 if shown else None))

    def action_step(self, by: int) -> None:
        self._place += by
        self.redraw()

    @flow
    async def action_move(self) -> None:
        if (shown := self._shown) is None:
            return
        options = [
            ("eye", f"To this person's {shown.eye.other.value} eye"),
            ("person", "To another person"),
        ]
        where = await self.ask(Menu("Move this photograph? That is recorded.", options))
        if where == "eye":
            casework.move(self.desk, self._visit, shown, self._visit, shown.eye.other)
        elif where and (visit := await self.ask(Picker(self.desk.camp, 1))):
            eye = (shown.findings and shown.findings.eye) or shown.eye
            casework.move(self.desk, self._visit, shown, visit, eye)

    @flow
    async def action_withdraw(self) -> None:
        if (shown := self._shown) is None:
            return

        def save(answers: Answers) -> None:
            casework.withdraw(self.desk, self._visit, shown, answers["why"])

        title = "\nWithdraw this photograph. That is recorded, and it becomes unassigned.\n"
        await self.ask(Form(title, [Field("why", "Why")], save))
