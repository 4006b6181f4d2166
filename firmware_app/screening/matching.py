"""Give photographs to the people whom they name, and hold whatever is in doubt.

Neither the clock nor the order of registration nor the patient on the screen plays any part.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from firmware_app.domain.arrivals import Arrived
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.tokens import is_token
from firmware_app.records.inbox import Fate
from firmware_app.records.visits import Photograph, VisitRecord
from firmware_app.referral.decide import decide_photograph
from firmware_app.screening.casework import attach
from firmware_app.screening.desk import Desk
from firmware_app.screening.eyes import eye_result

NO_NAME = "no ID or token card"
_PER_EYE = 2  # the protocol; more may be the next person's, under an ID that was not changed
_STRANGE_TOKENS = 3
_TOO_MANY = "more photographs than one person's"


def match_new(desk: Desk) -> None:
    """Call it when a camera has no more files to give, so that no group is seen in part."""
    inbox = desk.store.inbox
    with desk.store.transaction():
        held = [arrived for arrived in inbox.held() if arrived.camp == desk.camp]
        new = [arrived for arrived in held if not arrived.note]
        if not new:
            return
        groups: dict[VisitRecord, list[Arrived]] = defaultdict(list)
        for arrived in held:
            visit = _named_visit(desk, arrived)
            if isinstance(visit, VisitRecord):
                groups[visit].append(arrived)
            elif not arrived.note:
                inbox.settle(arrived, Fate.HELD, _already_given(desk, arrived) or visit)
        copies = Counter(arrived.sha256 for arrived in held)
        stale = "the camera may hold another camp's photographs" * _has_strangers(desk, new)
        for visit, group in groups.items():
            twice = "the same photograph came twice" * any(copies[a.sha256] > 1 for a in group)
            _place(desk, visit, group, stale or twice)


def _place(desk: Desk, visit: VisitRecord, group: list[Arrived], objection: str) -> None:
    inbox, photographs = desk.store.inbox, desk.store.visits.photographs(visit.visit)
    own = {photograph.sha256 for photograph in photographs}
    for arrived in group:
        if arrived.sha256 in own:
            inbox.settle(arrived, Fate.PUT_ASIDE, "a copy")
    group = [arrived for arrived in group if arrived.sha256 not in own]
    new = [arrived for arrived in group if not arrived.note]
    objection = objection or next(filter(None, (_already_given(desk, a) for a in new)), "")
    if len(new) < len(group):
        objection = objection or "earlier photographs with this ID are still held"
    if visit.day != desk.sitting.today:
        objection = objection or f"this person checked in on {visit.day}"
    if not visit.stage.is_waiting:
        objection = objection or "this person's visit is finished"
    objection = objection or _unlike_one_person(desk, visit, new, photographs)
    for arrived in new:
        if objection or arrived.eye is None or arrived.error:
            inbox.settle(arrived, Fate.HELD, objection or arrived.error or "which eye is it?")
        else:
            assign(desk, arrived, visit.visit, arrived.eye)


def _unlike_one_person(
    desk: Desk, visit: VisitRecord, new: Sequence[Arrived], photographs: Sequence[Photograph]
) -> str:
    runs = [(*(a.claim.sides_since_card or ()), a.eye) for a in new if a.claim.card]
    if any(None in sides for sides in runs):
        return "one picture is unclear, and may be the next person's card"
    sides = [arrived.eye for arrived in new if arrived.eye]
    if len(new) > 2 * _PER_EYE or not all(map(_is_one_sitting, [sides, *runs])):
        return _TOO_MANY
    for eye in set(sides):
        so_far = eye_result(photographs, eye)
        if so_far.complete and (so_far.tries >= _PER_EYE or photographs[-1].eye is not eye):
            return _TOO_MANY
        if desk.store.visits.history(visit.visit).of(eye).no_photograph:
            return f"the {eye.value} eye is marked as not to be photographed"
    return ""


def _is_one_sitting(sides: Sequence[Eye | None]) -> bool:
    """One eye and then the other, twice each at most."""
    turns = [len(list(same)) for _, same in groupby(sides)]
    return len(turns) <= len(Eye) and max(turns, default=0) <= _PER_EYE


def _has_strangers(desk: Desk, new: Sequence[Arrived]) -> bool:
    """Cards serve camp after camp, so leftovers on a camera could pass for today's."""
    tokens = {
        text for a in new for text in (*a.claim.sure, a.claim.card) if text and is_token(text)
    }
    return sum(not _named(desk, [text]) for text in tokens) >= _STRANGE_TOKENS


def _named(desk: Desk, texts: Sequence[str]) -> set[str]:
    return {p for text in texts for p in desk.store.people.answering_to(text, desk.camp)}


def _named_visit(desk: Desk, arrived: Arrived) -> VisitRecord | str:
    """The visit, or why there is none."""
    claim = arrived.claim
    voices = [
        _named(desk, texts) for texts in (claim.sure, [claim.card] if claim.card else ()) if texts
    ]
    patients = set[str]().union(*voices)
    if not patients:
        if _named(desk, claim.possible):
            return "the number in its name may be the camera's own"
        return f"nobody here has {claim.card or claim.sure[0]}" if voices else NO_NAME
    if len(patients) > 1 or not all(voices):
        return "it names more than one person"
    return desk.visit_here(patients.pop()) or "that person is not checked in"


def _already_given(desk: Desk, arrived: Arrived) -> str:
    first = desk.store.visits.first_use(arrived.sha256)
    return f"already given to {desk.introduce(desk.whose(first))}" if first else ""


def suggestions(desk: Desk, arrived: Arrived) -> list[VisitRecord]:
    """Whom a held photograph may name."""
    if arrived.camp != desk.camp:  # its token was another person's
        return []
    claim = arrived.claim
    patients = _named(desk, [*claim.sure, *claim.possible, *filter(None, [claim.card])])
    return [visit for patient in sorted(patients) if (visit := desk.visit_here(patient))]


def shows_disease(desk: Desk, arrived: Arrived) -> Outcome | None:
    outcome = decide_photograph(arrived.findings, desk.policy).outcome if arrived.findings else None
    return outcome if outcome and outcome.is_referral else None


def assign(desk: Desk, arrived: Arrived, visit: str, eye: Eye) -> None:
    if arrived.findings is None:
        raise InputError(f"{arrived.name} cannot be used. {arrived.error}")
    with desk.store.transaction():
        attach(desk, visit, Photograph(eye, arrived.sha256, arrived.findings, None, arrived.bundle))
        desk.store.inbox.settle(arrived, Fate.ASSIGNED)


def put_aside(desk: Desk, arrivals: Sequence[Arrived], why: str) -> None:
    """The files stay in the store."""
    with desk.store.transaction():
        for arrived in arrivals:
            desk.store.inbox.settle(arrived, Fate.PUT_ASIDE, f"{why} ({desk.sitting.operator})")
