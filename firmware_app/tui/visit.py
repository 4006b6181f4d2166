"""One visit: its photographs, eye by eye, and its result."""

from collections.abc import Iterator
from typing import ClassVar

from PIL import Image
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Static

from firmware_app.domain.arrivals import Arrived
from firmware_app.domain.camp import Language, Stage
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.findings import Eye
from firmware_app.domain.visit import NoPhotograph, Obstacle
from firmware_app.records.visits import Photograph, VisitRecord
from firmware_app.reports.summaries import decision_lines
from firmware_app.screening import casework, matching, telling
from firmware_app.screening.eyes import eye_result, verdict
from firmware_app.screening.settings import CameraKind
from firmware_app.tui.big_words import big_word
from firmware_app.tui.companions import other_tests
from firmware_app.tui.details import Details
from firmware_app.tui.dialogs import Answers, Field, Form, Menu
from firmware_app.tui.held import give
from firmware_app.tui.page import Page, flow
from firmware_app.tui.photographs import Photographs
from firmware_app.tui.pictures import Picture
from firmware_app.tui.slips import give_slip
from firmware_app.tui.widgets import plain
from firmware_app.tui.wording import change_since, earlier_lines, scores, verdict_lines

_MOST_OFFERED = 6  # more than that at once are several people's
_WIDE = 110
_EXCUSES = [
    *(((NoPhotograph.IMPOSSIBLE, o), o.value.replace("-", " ").capitalize()) for o in Obstacle),
    ((NoPhotograph.BLIND, None), "A doctor has found it permanently blind"),
    ((NoPhotograph.ABSENT, None), "The eye is absent"),
    ((None, None), "It can be photographed after all"),
]


class VisitPage(Page[None]):
    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f2", "capture('right')", "Right eye"),
        Binding("f3", "capture('left')", "Left eye"),
        Binding("f2", "accept", "Accept photographs"),
        Binding("f4", "slip", "Slip"),
        Binding("f5", "excuse", "Cannot photograph"),
        Binding("f6", "escalate", "Escalate"),
        Binding("f7", "pictures", "Pictures"),
        Binding("f8", "details", "Details"),
        Binding("f9", "more", "More"),
    ]

    def __init__(self, visit: str) -> None:
        super().__init__()
        self._visit = visit
        self._offered: list[Arrived] = []
        self._opened_after: int | None = None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        offered = {"capture": self.eyecamp.is_live, "accept": bool(self._offered)}
        return offered.get(action, True) and super().check_action(action, parameters)

    def body(self) -> ComposeResult:
        yield Static(id="who", classes="title")
        with Horizontal():
            with VerticalScroll():
                yield Static(id="word")
                yield Static(id="text")
            yield Picture()

    def on_screen_suspend(self) -> None:
        self.eyecamp.station.wants_preview = False

    def preview(self, frame: Image.Image) -> None:
        self.query_one(Picture).show(frame)

    def reload(self) -> None:
        desk, store = self.desk, self.desk.store
        visit, photographs = store.visits.get(self._visit), store.visits.photographs(self._visit)
        is_seen = Stage.awaited(visit.decided) is Stage.SLIP
        has_result = visit.decision.is_referral or is_seen
        self.query_one("#who", Static).update(plain(desk.describe(desk.whose(visit))))
        word = self.query_one("#word", Static)
        word.display = has_result and (is_seen or visit.decision is Outcome.URGENT)
        if word.display:
            word.update(big_word(visit.decision))
        lines = [*self._result(visit)] if has_result else []
        if store.visits.has_void_slip(visit.visit):
            lines.insert(0, "THEIR SLIP IS VOID. Call them back, and give them a new one.")
        lines += [line for eye in Eye for line in self._eye(eye, photographs)]
        lines += (
            ["", change_since(desk, before[0], visit.visit)]
            if (before := store.visits.before(visit.visit))
            else []
        )
        if companions := store.visits.history(visit.visit).companions:
            lines += ["", *map(str, companions)]
        arrivals = list(self._arrivals(visit))
        self.query_one("#text", Static).update(plain("\n".join(arrivals + lines)))
        picture = self.query_one(Picture)
        picture.display = not word.display or self.size.width >= _WIDE
        latest: list[Photograph | Arrived] = [*photographs, *self._offered]
        self.eyecamp.station.wants_preview = self.eyecamp.is_live and not is_seen
        picture.show(store.picture(latest[-1].sha256) if latest else None, field_only=True)

    def _result(self, visit: VisitRecord) -> Iterator[str]:
        yield from decision_lines(
            visit.decision, [r for r in visit.reasons if r.outcome is not Outcome.RETAKE]
        )
        if visit.stage is Stage.TOLD:
            yield "They have been told."
        yield from verdict_lines(self.desk, visit.visit)

    def _eye(self, eye: Eye, photographs: list[Photograph]) -> Iterator[str]:
        seen, history = (
            eye_result(photographs, eye),
            self.desk.store.visits.history(self._visit).of(eye),
        )
        excuse = history.obstacle or history.no_photograph
        state = "needs a photograph" if not seen.complete else "done"
        state = f"not photographed: {excuse.value.replace('-', ' ')}" if excuse else state
        yield from ("", f"{eye.value.upper()} EYE: {state}. {scores(seen.dr, seen.glaucoma)}")
        own = [verdict(p.findings, p.doubt, seen.complete) for p in photographs if p.eye is eye]
        if own:
            numbered = [f"  {number}. {text}" for number, text in enumerate(own, 1)]
            yield from ["".join(numbered)] if seen.complete else numbered[-3:]
        if not (seen.complete or excuse) and seen.tries == self.desk.policy.thresholds.tries - 1:
            yield "  One try is left. First let them sit in the dark for five minutes."

    def _arrivals(self, visit: VisitRecord) -> Iterator[str]:
        """Photographs that came while this page was open are offered, never given."""
        inbox, camp = self.desk.store.inbox, self.desk.camp
        if self._opened_after is None:
            self._opened_after = last.number if (last := inbox.last(camp)) else 0
        held = inbox.held()
        new = [arrived for arrived in held if arrived.number > self._opened_after and arrived.note]
        new = [arrived for arrived in new if arrived.camp == camp and arrived.source]
        unnamed = [a for a in new if a.note == matching.NO_NAME and a.findings]
        docked = self.eyecamp.settings.camera is CameraKind.CARD or len(unnamed) > _MOST_OFFERED
        self._offered = [] if docked else unnamed
        if self._offered:
            yield "NEW PHOTOGRAPHS. If they are this person's, press F2."
        for arrived in self._offered:
            side = f"{arrived.eye.value} eye" if arrived.eye else "side unclear"
            yield f"  {side}: {verdict(arrived.findings, None)}"
        others = [arrived for arrived in new if arrived not in self._offered]
        if others:
            yield f"! {len(others)} held: {others[-1].note}. Press Esc, then F3."
        elif any(visit in matching.suggestions(self.desk, arrived) for arrived in held):
            yield "! Some held photographs may be this person's. Press Esc, then F3."

    @flow
    async def action_capture(self, side: str) -> None:
        self.eyecamp.station.capture(self._visit, Eye(side))

    @flow
    async def action_accept(self) -> None:
        await give(self, list(self._offered), self._visit)

    @flow
    async def action_slip(self) -> None:
        await self._slip(self.eyecamp.settings.language, by_hand=False)

    async def _slip(self, language: Language, by_hand: bool) -> None:
        visit = self.desk.store.visits.get(self._visit)
        doubts = ["An eye has not been seen in full."] * (
            visit.decision.is_referral and Stage.awaited(visit.decided) is not Stage.SLIP
        )
        held = self.desk.store.inbox.held()
        if self._offered or any(visit in matching.suggestions(self.desk, a) for a in held):
            doubts.append("Photographs that may be this person's are not assigned yet.")
        if doubts and not await self.ask(
            Menu("\n".join(doubts), [(False, "Go back"), (True, "Give the slip anyway")])
        ):
            return
        if await give_slip(self, self._visit, language, by_hand):
            self.leave()

    @flow
    async def action_excuse(self) -> None:
        eye = await self.ask(
            Menu("Which eye cannot be photographed?", [(e, e.value.capitalize()) for e in Eye])
        )
        if eye and (why := await self.ask(Menu(f"Why not the {eye.value} eye?", _EXCUSES))):
            casework.excuse(self.desk, self._visit, eye, *why)

    @flow
    async def action_escalate(self) -> None:
        def save(answers: Answers) -> None:
            casework.escalate(self.desk, self._visit, answers["to"] == "urgent", answers["note"])

        fields = [
            Field("to", "Escalate to", options={"refer": "refer", "urgent": "urgent"}),
            Field("note", "Why"),
        ]
        await self.ask(
            Form("\nThis is recorded under your name, and cannot be taken back.\n", fields, save)
        )

    def action_pictures(self) -> None:
        self.app.push_screen(Photographs(self._visit))

    @flow
    async def action_details(self) -> None:
        patient = self.desk.store.visits.get(self._visit).patient_id
        await self.ask(Details(self.desk, patient, self._visit))

    @flow
    async def action_more(self) -> None:
        options: list[tuple[Language | str, str]] = [
            (n, f"Slip in {n.value.capitalize()}") for n in Language
        ]
        options += [("hand", "Copy the slip by hand"), ("earlier", "Earlier visits")]
        options += [("tests", "Other tests: diagnosis, tears, OCT, visual field")]
        chosen = await self.ask(
            Menu("This visit", [*options, ("left", "They left without being told")])
        )
        if isinstance(chosen, Language):
            await self._slip(chosen, by_hand=False)
        elif chosen == "hand":
            await self._slip(self.eyecamp.settings.language, by_hand=True)
        elif chosen == "tests":
            await other_tests(self, self._visit)
        elif chosen == "earlier":
            patient = self.desk.store.visits.get(self._visit).patient_id
            earlier = earlier_lines(self.desk, patient, self._visit)
            await self.ask(
                Menu("\n".join(earlier).strip() or "This is their first visit.", [(None, "Back")])
            )
        elif chosen == "left":

            def save(answers: Answers) -> bool:
                telling.note_departure(self.desk, self._visit, answers["note"])
                return True

            if await self.ask(
                Form("\nThey go on the follow-up list.\n", [Field("note", "What happened")], save)
            ):
                self.leave()
