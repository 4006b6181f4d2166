"""The safety rules and the default policy."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_app.domain.decisions import Outcome
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye, Findings, Glaucoma, OtherFinding, Quality, Retinopathy
from firmware_app.domain.visit import EyeHistory, History, NoPhotograph, Symptom, snellen
from firmware_app.referral.decide import Shot, decide_visit
from firmware_app.referral.policy import load_policy

POLICY = load_policy()
LIMITS = POLICY.thresholds


def shot(dr=0.02, severe=0.0, maculopathy=False, glaucoma=0.02, vcdr=0.4, clarity=0.9, **more):
    """A healthy photograph, unless told otherwise. None leaves a block unmeasured."""
    macula, disc = more.get("macula", dr is not None), more.get("disc", glaucoma is not None)
    findings = Findings(
        eye=None,
        quality=Quality(macula, disc, () if macula and disc else ("blurred: refocus",), clarity),
        dr=None if dr is None else Retinopathy(dr, severe, 0, maculopathy),
        glaucoma=None if glaucoma is None else Glaucoma(glaucoma, vcdr),
        other_finding=OtherFinding(more.get("other", 0.01)),
    )
    return Shot(findings, more.get("doubt"))


GOOD, POOR = shot(), shot(dr=None, glaucoma=None)


def decide(right, left=(GOOD,), /, earlier=None, **history):
    return decide_visit({Eye.RIGHT: right, Eye.LEFT: left}, History(**history), earlier, POLICY)


def summary(decision):
    return decision.outcome.value, [reason.code for reason in decision.reasons]


@pytest.mark.parametrize(
    ("right", "outcome", "codes"),
    [
        ([GOOD], "routine", ["nothing_seen"]),
        ([shot(dr=None), shot(glaucoma=None)], "routine", ["nothing_seen"]),
        ([POOR, POOR, GOOD], "routine", ["nothing_seen"]),
        ([], "retake", ["not_photographed"]),
        ([shot(dr=None)], "retake", ["poor_photograph"]),
        ([shot(glaucoma=None)], "retake", ["poor_photograph"]),
        ([POOR, POOR], "retake", ["poor_photograph"]),
        ([POOR, POOR, POOR], "refer", ["ungradable"]),
        ([Shot(None, "The file is empty.")] * 3, "retake", ["unusable"]),
        ([shot(doubt="wrong eye")], "retake", ["unusable"]),
        ([shot(dr=0.9, doubt="wrong eye")], "refer", ["moderate_dr", "unusable"]),
        ([GOOD, shot(dr=LIMITS.dr_score), shot(dr=0.9)], "refer", ["moderate_dr"]),
        ([shot(maculopathy=True)], "refer", ["maculopathy"]),
        ([shot(dr=0.8), shot(dr=0.99, severe=0.9)], "urgent", ["severe_dr"]),
        ([shot(dr=0.99, macula=False)], "refer", ["moderate_dr", "poor_photograph"]),
        ([shot(glaucoma=LIMITS.glaucoma_score)], "refer", ["glaucoma_score"]),
        ([shot(glaucoma=0.9, clarity=0.6), GOOD], "routine", ["nothing_seen"]),
        ([shot(glaucoma=0.99, clarity=0.6), GOOD], "refer", ["glaucoma_score"]),
        ([shot(glaucoma=0.9, clarity=1.0), GOOD], "refer", ["glaucoma_score"]),
        ([shot(glaucoma=0.99, disc=False)], "refer", ["glaucoma_score", "poor_photograph"]),
        ([shot(vcdr=0.6)], "refer", ["cup_asymmetry"]),
        ([shot(vcdr=LIMITS.cup_ratio)], "refer", ["cup_ratio", "cup_asymmetry"]),
        ([GOOD, shot(other=LIMITS.other_finding_score)], "refer", ["other_finding"]),
        ([shot(other=math.nan)], "refer", ["other_finding"]),
        ([shot(dr=math.nan)], "refer", ["moderate_dr"]),
        ([shot(glaucoma=math.nan)], "refer", ["glaucoma_score"]),
    ],
)
def test_photographs_of_one_eye(right, outcome, codes):
    assert summary(decide(right)) == (outcome, codes)


@pytest.mark.parametrize(
    ("history", "outcome", "clinic", "days"),
    [
        ({"right": EyeHistory(pressure_mmhg=21, acuity=0.5)}, "routine", None, 365),
        ({"right": EyeHistory(pressure_mmhg=22)}, "refer", "Glaucoma clinic", 90),
        ({"left": EyeHistory(pressure_mmhg=30)}, "urgent", "Glaucoma clinic", 3),
        ({"left": EyeHistory(acuity=6 / 18)}, "refer", POLICY.clinics.cataract, 90),
        ({"earlier_laser": True}, "refer", "Retina clinic", 90),
        ({"symptoms": (Symptom.PAINFUL_RED_EYE,)}, "urgent", POLICY.clinics.emergency, 0),
    ],
)
def test_history_counts_whatever_the_photographs_show(history, outcome, clinic, days):
    first = decide([GOOD], **history).reasons[0]
    assert (first.outcome.value, first.clinic, first.within_days) == (outcome, clinic, days)


def test_a_referral_from_a_doubtful_photograph_says_so():
    (reason,) = decide([GOOD, shot(dr=0.9, doubt="wrong person")]).reasons
    assert reason.outcome is Outcome.REFER
    assert reason.text.endswith("in a doubtful photograph (wrong person)")


def test_only_an_absent_or_blind_eye_is_excused_and_never_both():
    absent, blind, impossible = (EyeHistory(why) for why in NoPhotograph)
    assert decide([], right=absent).outcome is Outcome.ROUTINE
    assert decide([], right=blind).outcome is Outcome.ROUTINE
    assert summary(decide([], right=impossible)) == ("refer", ["ungradable"])
    for left in ([], [shot(dr=None)]):
        assert summary(decide([], left, right=absent, left=blind)) == ("refer", ["no_eye_graded"])


def test_a_referral_stays_open_until_it_is_attended():
    first = decide([shot(dr=0.9)], earlier_laser=True)
    second = decide([GOOD], earlier=first)
    assert summary(second) == ("refer", ["earlier_laser", "open_referral"])
    assert decide([GOOD], earlier=second) == second
    assert summary(decide([GOOD], earlier=second, referral_attended=True))[1] == ["earlier_laser"]


scores = st.one_of(st.none(), st.floats(0, 1), st.just(0.01), st.just(math.nan))
shots = st.lists(
    st.builds(shot, dr=scores, glaucoma=scores, doubt=st.sampled_from([None, None, "wrong eye"])),
    max_size=4,
)


@given(shots, shots)
def test_routine_means_that_both_eyes_were_seen_and_showed_nothing(right, left):
    if decide(right, left).outcome is Outcome.ROUTINE:
        for eye in (right, left):
            trusted = [s.findings for s in eye if not s.doubt]
            assert any(f.dr for f in trusted)
            assert any(f.glaucoma and f.glaucoma.score < LIMITS.glaucoma_score for f in trusted)
            assert all(s.findings.dr.score < LIMITS.dr_score for s in eye if s.findings.dr)


@given(shots, shots)
def test_no_other_photograph_cancels_severe_dr(right, left):
    assert decide([*right, shot(dr=0.99, severe=0.99)], left).outcome is Outcome.URGENT


def test_a_programme_changes_only_what_it_names(tmp_path):
    path = tmp_path / "policy.toml"
    path.write_text('\ufeff[clinics]\r\nretina = "Aravind, Madurai"\r\n', encoding="utf-8")
    policy = load_policy(path)
    assert (policy.clinics.retina, policy.thresholds) == ("Aravind, Madurai", LIMITS)
    assert policy.version != POLICY.version


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[thresholds]\ndr_scor = 0.4", "dr_scor"),
        ("[thresholds]\ndr_score = 40", "dr_score"),
        ("[thresholds]\ndr_score = nan", "dr_score"),
        ("[thresholds]\ndr_score = 0,4", "line 2"),
        ("thresholds = 1", "thresholds"),
    ],
)
def test_a_faulty_policy_is_refused_with_its_cause(text, cause, tmp_path):
    (tmp_path / "policy.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_policy(tmp_path / "policy.toml")


def test_acuity_as_people_write_it():
    assert [snellen(text) for text in ("6/12", " 20 / 40", "6/7,5", "hm")] == [0.5, 0.5, 0.8, 0]
    for text in ("0.3", "6/0", "six", "18/6", "60/6"):
        with pytest.raises(InputError, match="fraction"):
            snellen(text)
