"""The camp at a glance, its summary, and closing it."""

import asyncio
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from firmware_app.reports.printing import Paper, PrintError, print_pdf
from firmware_app.screening.closing import close_camp, loose_ends
from firmware_app.screening.day_summary import Summary, day_summary
from firmware_app.screening.overview import (
    overview,
    warnings,
)
from firmware_app.tui.dialogs import Answers, Field, Form, Menu, confirmation
from firmware_app.tui.page import Page, flow
from firmware_app.tui.widgets import plain


class CampOverview(Page[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f2", "card", "Safe to erase the card?"),
        Binding("f4", "summary", "Day's summary"),
        Binding("f8", "close", "Close the camp"),
    ]

    def body(self) -> ComposeResult:
        yield Static(id="text")

    def reload(self) -> None:
        now = overview(self.desk)
        lines = ["", f"{'':<14}{'Today':>7}{'Camp':>8}"]
        lines += [f"{name:<14}{today:>7}{whole:>8}" for name, (today, whole) in now.counts.items()]
        lines += ["", *now.lines(), "", *(f"! {warning}" for warning in warnings(self.desk))]
        self.query_one("#text", Static).update(plain("\n".join(lines)))

    async def _card(self) -> str:
        self.say("Comparing the card with the store...")
        return await asyncio.wrap_future(self.eyecamp.station.check_card())

    @flow
    async def action_card(self) -> None:
        self.say(await self._card())

    async def _summary(self) -> str:
        desk, card = self.desk, await self._card()
        path = await asyncio.to_thread(_save, desk.store.home, day_summary(desk, card))
        return f"{card}\nThe summary is saved as {path}{await print_a4(self, path)}"

    @flow
    async def action_summary(self) -> None:
        self.say(await self._summary())

    @flow
    async def action_close(self) -> None:
        def close(answers: Answers) -> bool:
            close_camp(self.desk, answers.get("why", ""))
            return True

        if ends := loose_ends(self.desk):
            title = "\n".join(
                ["", "THE CAMP IS NOT FINISHED.", *ends, "", "Press Esc to finish these.", ""]
            )
            closed = await self.ask(Form(title, [Field("why", "Or type why you cannot")], close))
        else:
            text = "Everyone has been told, and every photograph is assigned."
            closed = await self.ask(confirmation(text, "Close the camp")) and close(Answers())
        if closed:
            try:
                report = await self._summary()
            except OSError as error:
                report = f"The summary could not be saved: {error.strerror}."
            self.say("")
            await self.ask(Menu(f"The camp is closed.\n\n{report}", [(True, "Done")]))
            self.eyecamp.to_start()


def _save(home: Path, summary: Summary) -> Path:
    from firmware_app.screening.paperwork import save_summary  # slow to import

    return save_summary(home, summary)


async def print_a4(page: Page[None], path: Path) -> str:
    """How it went, to follow the file's name."""
    settings = page.eyecamp.settings
    if not settings.printer or settings.paper is not Paper.A4:
        return ""
    try:
        await asyncio.to_thread(print_pdf, path.read_bytes(), settings.printer, Paper.A4)
    except PrintError as error:
        return f"\n{error}"
    return " and sent to the printer."
