"""The queue board, and finding a patient."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from firmware_app.screening.overview import warnings
from firmware_app.tui.details import Details
from firmware_app.tui.dialogs import confirmation
from firmware_app.tui.finding import Finding, Listing
from firmware_app.tui.follow_up import FollowUpList
from firmware_app.tui.held import Held
from firmware_app.tui.more import more
from firmware_app.tui.overview import CampOverview
from firmware_app.tui.page import flow
from firmware_app.tui.visit import VisitPage
from firmware_app.tui.wording import VISIT_HEADINGS, earlier_lines, visit_row
from firmware_app.upkeep.backup import state_in

_NEW = "new"


class Queue(Finding[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", priority=True),
        Binding("f2", "new", "New patient"),
        Binding("f3", "held", "Unassigned"),
        Binding("f4", "overview", "Overview"),
        Binding("f5", "follow_up", "Follow-up"),
        Binding("f9", "more", "More"),
        Binding("escape", "back", show=False),
    ]

    def listing(self, typed: str) -> Listing:
        desk = self.desk
        if typed:
            rows = [(p.id, desk.describe(p)) for p in desk.store.people.search(typed, desk.camp)]
            exact = bool(desk.store.people.answering_to(typed, desk.camp))
            return [""], rows if exact else [(_NEW, f"New patient: {typed}"), *rows]
        waiting = desk.listed(desk.store.board.waiting(desk.camp))
        rows = [(visit.visit, visit_row(desk, visit, patient)) for visit, patient in waiting]
        notes = [f"! {warning}" for warning in warnings(desk)]
        if (backup := state_in(desk.store.home)) and backup.failed:
            notes.append("! The last backup failed. Try one under F9, to see why.")
        if recalls := desk.store.board.count_to_recall():
            notes.insert(0, f"! People to RECALL after grading: {recalls}. Press F5.")
        if held := desk.store.inbox.count_held():
            notes.append(f"! Photographs that are nobody's yet: {held}. Press F3.")
        headings = VISIT_HEADINGS if rows else "Nobody is waiting. Press F2 for a new patient."
        return [*notes, "", headings], rows

    def action_back(self) -> None:
        self.take_choice()

    @flow
    async def action_open(self) -> None:
        chosen, typed = self.take_choice()
        if chosen == _NEW:
            await self._check_in(Details(self.desk, typed=typed))
        elif chosen and typed:
            await self._meet(chosen)
        elif chosen:
            await self.ask(VisitPage(chosen))

    async def _meet(self, patient: str) -> None:
        desk = self.desk
        known, here = desk.store.people.get(patient, desk.camp), desk.visit_here(patient)
        earlier = earlier_lines(desk, patient)
        text = "\n".join(
            ["Ask for their name and age. Is this the person?", "", desk.describe(known), *earlier]
        )
        if await self.ask(confirmation(text, "Yes, this is the person")):
            if here:
                await self.ask(VisitPage(here.visit))
            else:
                await self._check_in(Details(desk, patient))

    async def _check_in(self, form: Details) -> None:
        if await self.ask(form) and form.visit:
            await self.ask(VisitPage(form.visit))

    @flow
    async def action_new(self) -> None:
        _, typed = self.take_choice()
        await self._check_in(Details(self.desk, typed=typed))

    def action_held(self) -> None:
        self.app.push_screen(Held())

    def action_overview(self) -> None:
        self.app.push_screen(CampOverview())

    def action_follow_up(self) -> None:
        self.app.push_screen(FollowUpList())

    @flow
    async def action_more(self) -> None:
        await more(self)
