"""Every change to a camp, patient or visit, in the form that is stored and sent."""

from dataclasses import dataclass
from enum import Enum
from typing import Any


class EventKind(str, Enum):
    CAMP_STARTED = "camp_started"
    PATIENT_REGISTERED = "patient_registered"
    PATIENT_LABELLED = "patient_labelled"
    VISIT_OPENED = "visit_opened"
    PHOTOGRAPH_ADDED = "photograph_added"
    VISIT_DECIDED = "visit_decided"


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
