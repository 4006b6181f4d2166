"""`eyecamp calibrate`: choosing thresholds, refusing to, and saving them."""

import numpy as np
import pytest
from conftest import eyecamp, json_lines, trial
from hypothesis import given
from hypothesis import strategies as st

from firmware_app.evaluation.questions import QUESTIONS
from firmware_app.evaluation.thresholds import choose, threshold_for
from firmware_app.referral.policy import load_policy
from firmware_app.screening.home import policy_in
from firmware_app.screening.own_policy import change_policy

SCORES = st.lists(st.integers(10, 1000).map(lambda n: n / 1000), min_size=5, max_size=80)


def choice(ill, well, people=1000, **more):
    rows = [(2, score) for score in ill] + [(0, score) for score in well]
    trials = [
        trial(f"{grade}-{n % people}", "left", {"dr_grade": grade}, dr=score, **more)
        for n, (grade, score) in enumerate(rows)
    ]
    return choose(QUESTIONS[0], trials, load_policy())


@given(SCORES, SCORES)
def test_the_threshold_reaches_the_sensitivity(ill, well):
    truth = np.array([True] * len(ill) + [False] * len(well))
    threshold = threshold_for(truth, np.array(ill + well), 0.92)
    assert np.mean(np.array(ill) >= threshold) >= 0.92
    assert 0 < threshold <= 0.95


def test_a_camera_that_scores_high_gets_a_higher_threshold():
    chosen = choice(np.linspace(0.9, 1, 60), np.linspace(0.5, 0.8, 60))
    assert 0.8 < chosen.after < 0.9
    assert [figure.value for figure in chosen.figures] == [1, 0, 1, 1]


@pytest.mark.parametrize(
    ("ill", "more", "why"),
    [
        ([0.9] * 49, {}, "49 and 60 are labelled"),
        ([0.9] * 60, {"people": 10}, "10 and 10 are labelled"),
        ([0.9] * 60, {"gradable": False}, "0 and 0 are gradable"),
        (np.linspace(0.05, 0.3, 60), {}, "no threshold"),
        ([0.001] * 60, {}, "no threshold"),
    ],
)
def test_it_refuses(ill, more, why):
    chosen = choice(ill, np.linspace(0.002, 0.3, 60), **more)
    assert chosen.after is None
    assert why in chosen.refusal


@pytest.mark.parametrize(
    "own",
    [
        '# ours\n[thresholds]\ndr_score = 0.2 # old\ntries = 4\n[clinics]\nretina = "R"',
        '\ufeff# ours\r\nthresholds = { tries = 4 }\r\n[clinics]\r\nretina = "R"\r\n',
        '# ours\nthresholds.tries = 4\nclinics.retina = "R"\nthresholds.dr_score = 0.2\n',
    ],
)
def test_saving_keeps_the_rest_of_the_policy(own, home):
    home.mkdir()
    (home / "policy.toml").write_bytes(own.encode())
    kept = change_policy(home, {"thresholds": {"dr_score": 0.61, "glaucoma_score": 0.3}})
    limits = policy_in(home).thresholds
    assert (limits.dr_score, limits.glaucoma_score, limits.tries) == (0.61, 0.3, 4)
    assert policy_in(home).clinics.retina == "R"
    assert "# ours" in (home / "policy.toml").read_text()
    assert kept.read_bytes() == own.encode()


def test_a_calibration_lapses_with_its_bundle(home):
    changes = {"dr_score": 0.61, "glaucoma_score": 0.62}
    change_policy(home, {"thresholds": changes, "calibration": {"old": changes}})
    change_policy(home, {"thresholds": {"glaucoma_score": 0.07}})  # by the programme's own choice
    assert load_policy(home / "policy.toml", "old").thresholds.dr_score == 0.61
    limits = policy_in(home).thresholds
    assert (limits.dr_score, limits.glaucoma_score) == (load_policy().thresholds.dr_score, 0.07)


def test_too_few_changes_nothing(eyes, tmp_path, home):
    (tmp_path / "labels.csv").write_text(f"file,dr_grade\n{eyes[0]},0\n{eyes[1]},3\n")
    assert "1 and 1 are labelled" in eyecamp("calibrate", tmp_path / "labels.csv", status=1).stderr
    assert not home.exists()


def test_real_photographs_set_the_policy_that_screening_uses(shared, tmp_path, home):
    header, *rows = (shared / "idrid-grades/labels.csv").read_text().splitlines()
    some = [[row for row in rows if f",train,{grade}," in row][:54] for grade in (0, 2)]
    (tmp_path / "ours.csv").write_text("\n".join([header, *some[0], *some[1]]))
    done = eyecamp(
        "calibrate", tmp_path / "ours.csv", "--photos", shared / "idrid-grades", "--json"
    )
    after = {each["setting"]: each["after"] for each in json_lines(done)[0]["thresholds"]}
    assert policy_in(home).thresholds.dr_score == after.pop("dr_score")
    assert set(after.values()) == {None}
    assert policy_in(home).name == "own"
