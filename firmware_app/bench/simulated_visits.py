"""Simulated visits in a real store, for load and fault tests of sync. No network is run."""

import io
import random

from PIL import Image

from firmware_app import sample
from firmware_app.domain.findings import Eye, Findings, Glaucoma, Quality, Retinopathy
from firmware_app.domain.person import Person
from firmware_app.records.visits import Photograph
from firmware_app.screening.casework import redecide
from firmware_app.screening.desk import Desk
from firmware_app.screening.registration import Registration, check_in


def small_jpeg(side_px: int = 160) -> bytes:
    content = io.BytesIO()
    Image.open(sample.PHOTOGRAPH).resize((side_px, side_px)).save(content, "JPEG")
    return content.getvalue()


def add_visit(desk: Desk, rng: random.Random, jpeg: bytes | None, padding: int = 8) -> str:
    """One in five is referred. Without `jpeg`, it has findings and no files."""
    name = f"Person {rng.getrandbits(40):x}"
    visit = check_in(desk, Registration(Person(name, "1961", village=desk.sitting.place)))
    score = 0.9 if rng.random() < 0.2 else 0.0
    for eye in Eye:
        sha256 = desk.store.originals.keep(jpeg + rng.randbytes(padding)) if jpeg else None
        if jpeg:
            desk.store.pictures.keep(jpeg, sha256)
        findings = Findings(
            eye,
            Quality(True, True, (), 0.9),
            glaucoma=Glaucoma(0.0, 0.4),
            dr=Retinopathy(score, 0.0, 2 * bool(score), False),
        )
        with desk.store.transaction():
            desk.store.visits.add_photograph(visit, Photograph(eye, sha256, findings, None, "none"))
    redecide(desk, visit)
    return visit
