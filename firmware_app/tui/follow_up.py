"""Those who were referred or never told, and what became of them."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from firmware_app.domain.camp import FollowUp, Stage
from firmware_app.records.board import MOST_LISTED
from firmware_app.reports.summaries import decision_lines
from firmware_app.screening.telling import decision_with_verdict, follow_up
from firmware_app.tui.dialogs import Answers, Field, Form
from firmware_app.tui.finding import Finding, Listing
from firmware_app.tui.page import flow
from firmware_app.tui.widgets import columns

_WIDTHS = (10, 7, 24, 22, 12)
_HEADINGS = columns(*zip(("Seen", "Result", "Name", "Contact", "Outcome"), _WIDTHS, strict=True))
_OUTCOMES = {outcome.value: outcome.value.replace("-", " ") for outcome in FollowUp}


class FollowUpList(Finding[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "note", "Note the outcome", priority=True)
    ]

    def listing(self, typed: str) -> Listing:
        rows, store = [], self.desk.store
        found = (store.visits.of_patient(p.id) for p in store.people.search(typed, self.desk.camp))
        visits = [v.visit for own in found for v in own[:1]]
        for visit, patient in self.desk.listed(
            visits if typed else store.board.to_follow_up(self.desk.camp)
        ):
            noted = store.visits.followed_up(visit.visit)
            outcome = (
                _OUTCOMES[noted.value] if noted else "NOT TOLD" * (visit.stage is not Stage.TOLD)
            )
            outcome = "RECALL" if store.mail.is_to_recall(visit.visit) else outcome
            result = decision_with_verdict(self.desk, visit).outcome.value.upper()
            contact = patient.person.contact or patient.person.village if patient.person else ""
            name = patient.name if patient.person else patient.labels
            cells = (str(visit.day), result, name, contact, outcome)
            rows.append((visit.visit, columns(*zip(cells, _WIDTHS, strict=True))))
        more = f" These are the first {MOST_LISTED}: search for others." * (
            len(rows) == MOST_LISTED
        )
        return [f"Follow-up, from every camp.{more}", "", _HEADINGS], rows

    @flow
    async def action_note(self) -> None:
        chosen, _ = self.take_choice()
        if chosen is None:
            return

        def save(answers: Answers) -> None:
            follow_up(self.desk, chosen, FollowUp(answers["outcome"]), answers["note"])

        visit = self.desk.store.visits.get(chosen)
        decision = decision_with_verdict(self.desk, visit)
        recall = f"RECALL. Their slip said {visit.decision.value.upper()}, but after grading:"
        lines = [
            "",
            self.desk.describe(self.desk.whose(visit)),
            *[recall] * self.desk.store.mail.is_to_recall(chosen),
            *decision_lines(decision.outcome, decision.reasons),
            "",
        ]
        hint = "Attended, Treated, Will go, Not reached or Declined: press its first letter.\n"
        fields = [
            Field("outcome", "Outcome", options=_OUTCOMES),
            Field("note", "Note", hint="optional"),
        ]
        await self.ask(Form("\n".join([*lines, hint]), fields, save))
