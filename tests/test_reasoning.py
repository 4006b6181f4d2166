"""Evidential reasoning, against cases worked by hand."""

import csv
from pathlib import Path

import numpy as np
import pytest
from conftest import eyecamp, json_lines
from hypothesis import given
from hypothesis import strategies as st

from firmware_app.domain.companions import Formulation, Selection
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.evaluation.labels import read_labels
from firmware_app.reasoning.beliefs import DIAGNOSES, Beliefs, Cell, read_beliefs
from firmware_app.reasoning.differential import differential, difficulty, is_match, is_perfect_match
from firmware_app.reasoning.evidence import MEASURED
from firmware_app.reasoning.formulations import fisher_cut, scores
from firmware_app.screening import diagnosing

SHIPPED = read_beliefs()
SMALL = Beliefs(
    Cell(*row, "by hand")
    for row in [
        ("prior", "", "BDR", 0.75, False),
        ("prior", "", "CNV", 0.25, False),
        ("spots", "present", "BDR", 0.8, True),
        ("spots", "present", "CNV", 0.2, False),
        ("membrane", "present", "CNV", 0.6, True),
        ("membrane", "present", "others", 0.1, False),
    ]
)


@pytest.mark.parametrize(
    ("way", "selection", "membrane", "bdr", "cnv"),
    [
        ("normalised-sums", "annotated", "absent", 1, 0.25),
        ("normalised-sums", "annotated", "present", 1, 1.25),
        ("normalised-sums", "all", "absent", 2, 0.25),
        ("normalised-sums", "all", None, 1, 0.25),
        ("normalised-sums", "linked", "absent", 1, 0.25),
        ("bayes", "annotated", "absent", 0.6 / 0.65, 0.05 / 0.65),
        ("bayes", "all", "absent", 0.54 / 0.56, 0.02 / 0.56),
        # Both at once: 0.1875 x (1 - 0.2 x 0.8) x (1 - 0.9 x 0.4) = 0.1008.
        ("noisy-max", "all", "present", 0.1608 / 0.1908, 0.1308 / 0.1908),
    ],
)
def test_the_formulas(way, selection, membrane, bdr, cnv):
    evidence = {"spots": "present"} | ({"membrane": membrane} if membrane else {})
    given = scores(SMALL, evidence, Formulation(way), Selection(selection))
    named = dict(zip(DIAGNOSES, given, strict=True))
    assert (named["BDR"], named["CNV"]) == pytest.approx((bdr, cnv))


def test_fishers_cut_difficulty_and_matching():
    assert fisher_cut(np.array([9, 8, 2, 1, 1.0])) == 2
    assert fisher_cut(np.array([9, 3, 2, 1, 1.0])) == 1
    assert fisher_cut(np.ones(5)) == 0
    assert difficulty(SMALL, {"spots": "present"}, ["BDR", "CNV"]) == 0.5
    assert difficulty(SMALL, {"spots": "present", "membrane": "absent"}, ["CNV"]) == 1
    assert is_match(["BDR", "HTR"], ["HTR"])
    assert not is_perfect_match(["BDR", "HTR"], ["HTR"])


@pytest.mark.parametrize(
    ("evidence", "answer"),
    [
        ({"cherry red spot": "present", "retinal whitening": "whole"}, "CRAO"),
        ({"vein dilation": "one branch", "haemorrhage pattern": "one quadrant"}, "BRVO"),
        ({"subretinal membrane": "present", "drusen": "many"}, "CNV"),
        ({"retinal new vessels": "present", "microaneurysms": "many"}, "PDR"),
    ],
)
@pytest.mark.parametrize("way", Formulation)
def test_textbook_cases(evidence, answer, way):
    found = differential(SHIPPED, evidence, way)
    assert found.diagnoses[0] == answer
    assert f"{next(iter(evidence))}: {next(iter(evidence.values()))}" in found.driven_by[answer]


@given(st.data(), st.sampled_from(Formulation), st.sampled_from(Selection))
def test_only_an_eye_that_was_seen_and_showed_nothing_is_normal(data, way, selection):
    names = data.draw(st.sets(st.sampled_from(list(SHIPPED.manifestations))))
    evidence = {
        n: data.draw(st.sampled_from(SHIPPED.manifestations[n].states)) for n in sorted(names)
    }
    found = differential(SHIPPED, evidence, way, selection)
    assert (found.status == "normal") == (set(evidence.values()) == {"absent"})
    assert np.isfinite(list(found.scores.values())).all()


def test_the_shipped_table_has_provenance_and_all_that_we_measure():
    assert all(cell.provenance.startswith(("model-authored", "counted")) for cell in SHIPPED.cells)
    assert {name: SHIPPED.manifestations[name].states[1:] for name in MEASURED} == MEASURED


@pytest.mark.parametrize(
    ("seen", "suggests", "today"),
    [
        ({"cherry red spot": "present"}, "urgent", True),
        ({"disc new vessels": "present"}, "urgent", False),
        ({"vein dilation": "one branch"}, "refer", False),
        ({"epiretinal membrane": "present"}, "refer", False),
        ({"disc pallor": "present"}, "refer", False),
        ({"av nicking": "mild"}, None, False),
        ({"emboli": "absent"}, None, False),
    ],
)
def test_what_a_person_saw_is_not_outvoted_by_mild_retinopathy(
    monkeypatch, home, eyes, seen, suggests, today
):
    mild = {"microaneurysms": "few", "haemorrhages": "few", "diabetic pattern": "background"}
    monkeypatch.setattr(diagnosing, "measured_evidence", lambda _: mild)
    found = diagnosing.diagnose(
        SHIPPED, [diagnosing.look_at(home, Path(eyes[0]).read_bytes())], seen
    )
    result = diagnosing.as_companion(SHIPPED, found, Eye.RIGHT, seen)
    assert (result.suggests, result.today) == (suggests, today)
    assert ("CRAO" in found.diagnoses) == today


def test_the_command(eyes, shots, tmp_path):
    assert json_lines(eyecamp("diagnose", eyes[1], "--json"))[0]["diagnoses"] == []
    (blurred := tmp_path / "blurred.jpg").write_bytes(shots["blurred"])
    assert "too little was seen" in eyecamp("diagnose", blurred).stdout
    assert "CRAO" in eyecamp("diagnose", eyes[1], "--seen", "Cherry-red spot").stdout
    assert "few, many" in eyecamp("diagnose", "--seen", "drusen", status=1).stderr
    assert "both eyes" in eyecamp("diagnose", *eyes, status=1).stderr


def test_a_real_diabetic_eye(shared):
    cases = read_labels(shared / "idrid-grades/labels.csv", "val").cases
    photo = next(case.photo for case in cases if case.values["dr_grade"] == 2)
    assert "BDR" in json_lines(eyecamp("diagnose", photo, "--json"))[0]["diagnoses"]


def test_a_programme_counts_saves_and_loads_its_own_table(tmp_path, home):
    cases = ["Our cases", "", "Diagnosis;Drusen", *["HTR;many"] * 9, *["htr;No"] * 3, "HTR;"]
    (tmp_path / "cases.csv").write_text("\n".join(cases))
    eyecamp("beliefs", "--count", tmp_path / "cases.csv", "--save", tmp_path / "own.csv")
    with (tmp_path / "own.csv").open(encoding="utf-8-sig") as table:
        assert [
            "drusen",
            "many",
            "HTR",
            "0.704",
            "",
            "counted: 12 eyes of cases.csv",
        ] in csv.reader(table)
    assert (
        json_lines(eyecamp("diagnose", "--seen", "drusen=many", "--json"))[0]["diagnoses"][0]
        == "HTR"
    )
    eyecamp("beliefs", "--load", tmp_path / "own.csv")
    assert (home / "beliefs-before-1.csv").read_bytes() == (home / "beliefs.csv").read_bytes()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,x,BDR,0.7\na,y,BDR,0.7", "add up to 1.40"),
        ("a,x,Flu,0.7", "line 2: 'Flu' is not a diagnosis"),
        ("a,x,BDR,7", "from 0 to 1"),
        ("a,x,BDR,0.1\na,x,BDR,0.2", "twice"),
    ],
)
def test_a_faulty_table_is_named(tmp_path, rows, cause):
    (tmp_path / "t.csv").write_text(f"manifestation,state,diagnosis,belief\n{rows}")
    with pytest.raises(InputError, match=cause):
        read_beliefs(tmp_path / "t.csv")
