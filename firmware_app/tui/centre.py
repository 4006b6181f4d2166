"""The centre, from the More menu: syncing, enrolling, freeing space and erasing."""

from typing import Any, ClassVar

from textual.binding import Binding, BindingType

from firmware_app.domain.errors import InputError
from firmware_app.sync.enrolment import is_enrolled
from firmware_app.tui.backups import ask_for_stick
from firmware_app.tui.dialogs import YES_NO, Answers, Field, Form, Menu, filled
from firmware_app.tui.finding import Finding, Listing
from firmware_app.tui.page import Page, flow

_OPTIONS = [
    ("sync", "Sync now"),
    ("stick", "Sync by USB stick"),
    ("prune", "Free space: shrink old photographs that the centre has"),
    ("enrol", "Join a centre"),
]


async def centre(page: Page[Any]) -> None:
    from firmware_app.sync import network, pruning, stick

    today = page.desk.sitting.today
    chosen = "enrol"
    if is_enrolled(page.desk.store.home):
        chosen = await page.ask(Menu("The grading centre", _OPTIONS))
    if chosen == "sync":
        page.say("Syncing. You can go on working.")
        page.eyecamp.courier.start(by_timer=False)
    elif chosen == "prune":
        await page.in_the_background(lambda store: pruning.prune(store, today))
    elif chosen == "stick":
        if folder := await ask_for_stick(page, "Sync by USB stick"):
            await page.in_the_background(lambda store: stick.sync_by_stick(store, folder))
    elif chosen == "enrol":
        fields = [
            Field("url", "The centre's address"),
            Field("token", "This device's token"),
            Field("online", "Is there a network now?", "yes", YES_NO),
        ]
        if given := await page.ask(Form("\nJoin a grading centre\n", fields, filled)):
            url, token, offline = given["url"], given["token"], given["online"] == "no"
            await page.in_the_background(lambda s: network.enrol(s, url, token, offline=offline))


class Erase(Finding[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "erase", "Erase", priority=True)]

    def listing(self, typed: str) -> Listing:
        found = self.desk.store.people.search(typed, self.desk.camp)
        return ["Who has asked to be erased?", ""], [(p.id, self.desk.describe(p)) for p in found]

    @flow
    async def action_erase(self) -> None:
        patient, _ = self.take_choice()
        if patient is None:
            return
        desk = self.desk

        def erase(answers: Answers) -> bool:
            if answers["word"].upper() != "ERASE":
                raise InputError("Type ERASE, or press Esc to keep them.")
            desk.store.erase(patient, desk.sitting.operator)
            return True

        who = desk.describe(desk.store.people.get(patient, desk.camp))
        title = f"\n{who}\n\nTheir visits and photographs go for good, here and at the centre.\n"
        if await self.ask(Form(title, [Field("word", "Type ERASE")], erase)):
            self.say("Erased.")
