"""A visit as it stands, in the form that the centre gets."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum
from typing import Annotated

from msgspec import Meta

from firmware_app.domain.camp import FollowUp
from firmware_app.domain.decisions import Decision
from firmware_app.domain.findings import Eye, Findings
from firmware_app.domain.person import Person
from firmware_app.domain.visit import History

Id = Annotated[str, Meta(pattern=r"\A[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\Z")]
Sha256 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Text = Annotated[str, Meta(max_length=100, pattern=r"\A[^\x00]*\Z")]


class Kind(str, Enum):
    """A photograph's files, in the order that they are sent."""

    COPY = "copy"
    """The field alone, at grading size, without tags or captions."""
    OVERLAY = "overlay"
    ORIGINAL = "original"


@dataclass(frozen=True)
class Picture:
    original: Sha256
    eye: Eye
    findings: Findings | None
    doubt: str | None


@dataclass(frozen=True)
class Noted:
    """The latest follow-up on the device, and how many there have been."""

    outcome: FollowUp
    note: Text
    count: int
    verdict_at: Annotated[datetime, Meta(tz=True)] | None
    """Of the latest verdict that the device had when the note was made."""


@dataclass(frozen=True)
class Dossier:
    patient: Id
    given_id: Text | None
    token: Text | None
    person: Person | None
    camp: Text
    operator: Text
    camera: Text
    day: date
    at: Annotated[datetime, Meta(tz=True)]
    decision: Decision
    told: bool
    history: History
    research: bool
    """Consent, at this visit and at the person's latest."""
    pictures: Annotated[tuple[Picture, ...], Meta(max_length=200)]
    follow_up: Noted | None
    bundle: Text
    policy: str

    def __post_init__(self) -> None:
        if self.person and not re.fullmatch(r"(\d{4}(-\d\d-\d\d)?)?", self.person.born):
            raise ValueError("The birth date is not a date")

    @property
    def label(self) -> str:
        return self.given_id or self.token or ""
