"""Every change to a camp, patient or visit, in the form that is stored and sent."""

from dataclasses import dataclass
from enum import Enum
from typing import Any


class EventKind(str, Enum):
    CAMP_STARTED = "camp_started"
    CAMP_OPENED = "camp_opened"
    CAMP_CLOSED = "camp_closed"
    PATIENT_REGISTERED = "patient_registered"
    PATIENT_LABELLED = "patient_labelled"
    LABEL_RETIRED = "label_retired"
    PATIENT_DESCRIBED = "patient_described"
    VISIT_OPENED = "visit_opened"
    CONSENT_CHANGED = "consent_changed"
    PHOTOGRAPH_ADDED = "photograph_added"
    PHOTOGRAPH_WITHDRAWN = "photograph_withdrawn"
    VISIT_DECIDED = "visit_decided"
    SLIP_ISSUED = "slip_issued"
    SLIP_VOIDED = "slip_voided"
    PATIENT_LEFT = "patient_left"
    FOLLOWED_UP = "followed_up"
    PATIENT_ERASED = "patient_erased"


@dataclass(frozen=True)
class Event:
    """Ordered by (device, epoch, sequence). `at` is only what the device's clock said."""

    id: str
    device: str
    epoch: int
    sequence: int
    at: str
    kind: EventKind
    patient: str | None
    visit: str | None
    body: dict[str, Any]
