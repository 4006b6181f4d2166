"""Give a slip: printed, or copied by hand from the screen."""

import asyncio
from dataclasses import replace
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from firmware_app.domain.camp import Language
from firmware_app.reports.printing import PrintError, print_pdf
from firmware_app.reports.slip import Slip
from firmware_app.screening.settings import Settings
from firmware_app.screening.telling import hand_over, slip_for
from firmware_app.tui.page import Page
from firmware_app.tui.widgets import plain


class ByHand(Page[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f10", "done", "Written and given")]

    def __init__(self, slip: Slip, why: str) -> None:
        super().__init__()
        self._slip, self._why = slip, why

    def body(self) -> ComposeResult:
        yield Static(plain(f"{self._why} Copy this onto paper.".strip()), classes="title")
        with VerticalScroll():
            yield Static(plain("\n".join(self._slip.lines())))

    def action_done(self) -> None:
        self.leave(True)


async def give_slip(page: Page[Any], visit: str, language: Language, by_hand: bool) -> bool:
    desk, settings, why = page.desk, page.eyecamp.settings, ""
    slip = slip_for(desk.store, visit, language, desk.practice)
    printed = bool(settings.printer) and not by_hand
    if printed:
        page.say("Printing...")
        try:
            await asyncio.to_thread(_print, slip, settings)
        except PrintError as error:
            printed, why = False, str(error)
            page.say("")
    if not printed:
        if language in (Language.HINDI, Language.TAMIL):  # no terminal shapes these
            slip = replace(slip, language=Language.ENGLISH)
        if not await page.ask(ByHand(slip, why)):
            return False
    hand_over(desk, slip, printed)
    page.say(
        f"Slip {'sent to the printer' if printed else 'given'}: {desk.introduce(slip.patient)}"
    )
    return True


def _print(slip: Slip, settings: Settings) -> None:
    from firmware_app.reports.slip_pdf import slip_pdf  # slow to import

    print_pdf(slip_pdf(slip, settings.paper), settings.printer, settings.paper)
