import io
import json
import os
import shutil
import subprocess
import sys
import uuid
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from centre import SET_UP, Centre
from hypothesis import settings
from PIL import Image, ImageFilter

from firmware_app import sample
from firmware_app.domain.arrivals import Claim
from firmware_app.domain.findings import Eye, Findings, Glaucoma, OtherFinding, Quality, Retinopathy
from firmware_app.domain.person import Person
from firmware_app.evaluation.labels import Case
from firmware_app.evaluation.trials import Trial
from firmware_app.inference.bundle import load_bundle
from firmware_app.records.store import open_store
from firmware_app.records.visits import Photograph
from firmware_app.referral.decide import decide_photograph
from firmware_app.referral.policy import load_policy
from firmware_app.screening import casework, registration
from firmware_app.screening.closing import open_camp
from firmware_app.screening.examine import Examiner
from firmware_app.screening.intake import keep, study
from firmware_app.screening.registration import Registration
from firmware_app.sync import network

ROOT = Path(__file__).parents[1]
TODAY = date(2027, 3, 25)
SHARED = ROOT.parent / "shared" / "data"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("EYECAMP_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def examiner():
    return Examiner(load_bundle(), load_policy())


@pytest.fixture(scope="session")
def retina():
    """The sample: a healthy left eye."""
    return Image.open(sample.PHOTOGRAPH).convert("RGB")


@pytest.fixture(scope="session")
def eyes(tmp_path_factory, retina):
    """Files of a healthy right eye (the sample, mirrored) and a healthy left eye."""
    right = tmp_path_factory.mktemp("eyes") / "right.jpg"
    retina.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(right, quality=95)
    return str(right), str(sample.PHOTOGRAPH)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the labelled sets in ../shared/data")
    return SHARED


@pytest.fixture
def report_on(examiner, tmp_path):
    """Save a picture or bytes, and return what `analyse --json` prints for it."""

    def run(picture, name="photo.png", **options):
        path = tmp_path / name
        path.write_bytes(picture if isinstance(picture, bytes) else saved(picture, **options))
        return examiner.as_json(examiner.examine(str(path)))

    return run


def saved(picture, format="PNG", **options):
    if isinstance(picture, np.ndarray):
        picture = Image.fromarray(picture.clip(0, 255).astype(np.uint8))
    content = io.BytesIO()
    picture.save(content, format, **({"compress_level": 1} if format == "PNG" else {}) | options)
    return content.getvalue()


def trial(patient, eye, labels, dr=0.01, glaucoma=0.01, other=0.01, gradable=True):
    """A labelled photograph with made-up scores."""
    findings = Findings(Eye(eye), Quality(gradable, gradable, (), 0.9))
    if gradable:
        findings = replace(
            findings,
            dr=Retinopathy(dr, 0.0, 0, False),
            glaucoma=Glaucoma(glaucoma, 0.4),
            other_finding=OtherFinding(other),
        )
    decision = decide_photograph(findings, load_policy())
    case = Case(Path("a.jpg"), "", patient, Eye(eye), labels, {})
    return Trial(case, findings, decision.outcome, frozenset(r.code for r in decision.reasons))


def eyecamp(*arguments, status=0, **options):
    """Run the real command; it never shows a traceback."""
    done = subprocess.run(
        [sys.executable, "-m", "firmware_app", *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        **options,
    )
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stderr
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def desk(home):
    with open_store(home) as store:
        yield open_camp(store, "Melur", "Anita", TODAY)


def check_in(desk, name="Lakshmi Devi", born="1961", contact="", **more):
    return registration.check_in(desk, Registration(Person(name, born, contact=contact), **more))


@pytest.fixture(scope="session")
def shots(retina):
    """JPEGs of a healthy right eye, a healthy left eye, and a blur."""
    left = retina.resize((1000, 1000), Image.Resampling.LANCZOS)
    pictures = {
        "right": left.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
        "left": left,
        "blurred": left.filter(ImageFilter.GaussianBlur(9)),
    }
    return {name: saved(picture, "JPEG", quality=92) for name, picture in pictures.items()}


def marked(jpeg, text):
    """The same picture as another file."""
    note = f"shot {text}".encode()
    return jpeg[:2] + b"\xff\xef" + (len(note) + 2).to_bytes(2, "big") + note + jpeg[2:]


@pytest.fixture(scope="session")
def photograph(shots, examiner):
    """A new photograph of one of the `shots`, analysed and kept."""
    studied = {name: study(examiner, "test", "", jpeg, Claim()) for name, jpeg in shots.items()}

    def take(desk, eye, shot=None):
        one = studied[shot or eye]
        kept = keep(desk.store, replace(one, content=marked(one.content, uuid.uuid4())))
        return Photograph(Eye(eye), kept.sha256, kept.findings, None, kept.bundle)

    return take


def pdf_pages(content):
    return list(pypdfium2.PdfDocument(content))


def pdf_text(content):
    return " ".join(" ".join(p.get_textpage().get_text_range() for p in pdf_pages(content)).split())


@pytest.fixture
def seen(desk, photograph):
    """Check someone in, and photograph both their healthy eyes."""

    def run(name="Lakshmi Devi", at=desk, **more):
        visit = check_in(at, name, **more)
        for eye in ("right", "left"):
            casework.attach(at, visit, photograph(at, eye))
        return visit

    return run


@pytest.fixture(scope="session")
def new_centre(tmp_path_factory):
    """A centre's home with two devices, two graders and a manager; and the devices' tokens."""
    centre = Centre(tmp_path_factory.mktemp("centre") / "home")
    return centre.home, centre.python(SET_UP)


@pytest.fixture
def centre(new_centre, tmp_path):
    shutil.copytree(new_centre[0], tmp_path / "centre")
    centre = Centre(tmp_path / "centre").start()
    centre.tokens = new_centre[1]
    yield centre
    centre.kill()


@pytest.fixture
def enrolled(centre, desk):
    network.enrol(desk.store, centre.url, centre.tokens[0])
    return centre


@pytest.fixture
def other_desk(centre, tmp_path):
    with open_store(tmp_path / "other") as store:
        network.enrol(store, centre.url, centre.tokens[1])
        yield open_camp(store, "Melur", "Ravi", date(2028, 3, 25))


def synced(desk):
    """Sync, without the pauses between tries."""
    return network.sync(desk.store, pause=lambda _: False)


def simulated_scan(seed, rough=False):
    """A B-scan 6 mm wide at 4 microns a pixel, and its boundaries. Disease coarsens its grain."""
    rng, x = np.random.default_rng(seed), np.linspace(-3, 3, 300)
    inner = (
        np.array([8, 20, 9, 8])[:, None] * (1 - 0.7 * np.exp(-(x**2) / 0.2)) * rng.uniform(0.9, 1.1)
    )
    layers = np.vstack([inner, np.tile([[22], [9], [8]], len(x))])
    boundaries = 190 + 4 * x - np.vstack([layers[::-1].cumsum(axis=0)[::-1], np.zeros(len(x))])
    level = np.array([0.03, 0.8, 0.5, 0.25, 0.5, 0.15, 0.6, 0.95, 0.3])
    pixels = level[(np.arange(260)[:, None, None] > boundaries.T).sum(axis=2)]
    grain = rng.normal(0, 0.06, pixels.shape)
    grain = sum(np.roll(grain, by, axis=0) for by in range(4)) / 2 if rough else grain
    return (pixels + grain).clip(0, 1).astype(np.float32), boundaries
