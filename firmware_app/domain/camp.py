"""A day's work at a camp, and where each visit stands in it."""

from dataclasses import dataclass
from datetime import date
from enum import Enum

from firmware_app.domain.decisions import Decision


@dataclass(frozen=True)
class Sitting:
    camp: str
    place: str
    operator: str
    today: date
    """As the operator confirmed it. The device's clock may be wrong."""


class Stage(str, Enum):
    PHOTOGRAPHS = "photographs"
    RETAKE = "retake"
    SLIP = "slip"
    TOLD = "told"
    LEFT = "left"
    """Went away without being told."""

    @classmethod
    def awaited(cls, decision: Decision) -> "Stage":
        codes = decision.codes
        if codes & {"poor_photograph", "unusable"}:
            return cls.RETAKE
        return cls.PHOTOGRAPHS if "not_photographed" in codes else cls.SLIP

    @property
    def is_waiting(self) -> bool:
        return self not in (Stage.TOLD, Stage.LEFT)


class FollowUp(str, Enum):
    ATTENDED = "attended"
    TREATED = "treated"
    WILL_GO = "will-go"
    NOT_REACHED = "not-reached"
    DECLINED = "declined"

    @property
    def closes_referral(self) -> bool:
        return self in (FollowUp.ATTENDED, FollowUp.TREATED)


class Language(str, Enum):
    ENGLISH = "english"
    HINDI = "hindi"
    TAMIL = "tamil"
    SPANISH = "spanish"
