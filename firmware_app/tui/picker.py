"""Choose whose photographs these are."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from firmware_app.records.visits import VisitRecord
from firmware_app.tui.dialogs import Menu, confirmation
from firmware_app.tui.finding import Finding, Listing
from firmware_app.tui.page import flow
from firmware_app.tui.wording import VISIT_HEADINGS, visit_row

_ONE_PERSONS = 4


class Picker(Finding[str]):
    """One of a camp's visits. Unless the photographs name somebody, the cursor starts on nobody."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "Choose", priority=True)]

    def __init__(self, camp: str, count: int, named: Sequence[VisitRecord] = ()) -> None:
        super().__init__()
        self._camp, self._count = camp, count
        self._named = list(dict.fromkeys(visit.visit for visit in named))
        self._what = "this photograph" if count == 1 else f"these {count} photographs"

    def listing(self, typed: str) -> Listing:
        desk, store = self.desk, self.desk.store
        if typed:
            found = (store.visits.of_patient(p.id) for p in store.people.search(typed, self._camp))
            visits = [v.visit for own in found for v in own if v.camp_id == self._camp]
        else:
            visits = [
                *self._named,
                *store.board.waiting(self._camp),
                *store.board.latest(self._camp),
            ]
        rows = [
            (v.visit, visit_row(desk, v, p)) for v, p in desk.listed(list(dict.fromkeys(visits)))
        ]
        nobody = [("", "(choose with the arrows)")] * (not typed and not self._named)
        return [f"Who is to have {self._what}?", "", VISIT_HEADINGS], nobody + rows

    @flow
    async def action_choose(self) -> None:
        visit, _ = self.take_choice()
        if not visit:
            return
        who = self.desk.describe(self.desk.whose(self.desk.store.visits.get(visit)))
        text = f"Give {self._what} to this person?\n\n{who}"
        doubts = ["The camera names someone else."] * any(other != visit for other in self._named)
        doubts += ["That is more than one person usually has."] * (self._count > _ONE_PERSONS)
        question = confirmation(text, "Yes")
        if doubts:
            question = Menu("\n\nCAREFUL. ".join([text, *doubts]), [(False, "No"), (True, "Yes")])
        if await self.ask(question):
            self.leave(visit)
