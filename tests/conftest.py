import io
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from firmware_app import sample
from firmware_app.domain.findings import Eye, Findings, Glaucoma, OtherFinding, Quality, Retinopathy
from firmware_app.evaluation.labels import Case
from firmware_app.evaluation.trials import Trial
from firmware_app.inference.bundle import load_bundle
from firmware_app.referral.decide import decide_photograph
from firmware_app.referral.policy import load_policy
from firmware_app.screening.examine import Examiner

ROOT = Path(__file__).parents[1]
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
