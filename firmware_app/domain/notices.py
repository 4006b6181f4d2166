"""What the centre tells a device."""

from dataclasses import dataclass
from datetime import date

from msgspec import Struct

from firmware_app.domain.camp import FollowUp
from firmware_app.domain.decisions import Decision
from firmware_app.domain.dossier import Id
from firmware_app.domain.person import Person
from firmware_app.domain.verdicts import Grades, Verdict


@dataclass(frozen=True)
class Earlier:
    """A visit to any device."""

    visit: Id
    day: date
    camp: str
    decision: Decision
    grades: Grades | None
    attended: bool


class Graded(Struct, frozen=True, tag="graded"):
    verdict: Verdict


class FollowedUp(Struct, frozen=True, tag="followed_up"):
    visit: Id
    outcome: FollowUp


class Briefing(Struct, frozen=True, tag="briefing"):
    """One person of a village's roster."""

    patient: Id
    given_id: str | None
    person: Person | None
    earlier: tuple[Earlier, ...]
    """The latest first."""


class Forget(Struct, frozen=True, tag="forget"):
    patient: Id
    even_if_seen: bool
    """Otherwise a device that has screened the person keeps its own visits."""


class Withdrawn(Struct, frozen=True, tag="withdrawn"):
    """Consent was withdrawn after the backup that the device was restored from."""

    visit: Id


Notice = Graded | FollowedUp | Briefing | Forget | Withdrawn
