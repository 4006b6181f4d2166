"""Tear tables as laboratories save them, and what is fitted to them."""

import csv
import math
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from conftest import eyecamp, json_lines

from benchmarks.tears import real_proteins, simulated
from firmware_app.companions.tears.model import Filler
from firmware_app.companions.tears.samples import Sample, read_samples, with_labels
from firmware_app.companions.tears.study import eight_measures, folds, study
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye

CLEAN = [
    Sample("007", Eye.RIGHT, {"lcn1": 1.5, "ltf": -math.inf}, 3, True, 8),
    Sample("8", Eye.LEFT, {"ltf": 1200.25}, 0, False, 20),
]


@pytest.mark.parametrize(
    "text",
    [
        "patient,eye,dr,microaneurysms,rate,LCN1,LTF\n007,right,1,3,8,1.5,<LOD\n8,left,0,0,20,,1200.25",
        "Patient results;;\n\nPatient ID;Side;DR;MA count;Volume (ul);Time (s);lcn1;LTF;Age\n"
        "007;OD;Yes;3;16;120;1,5;< 0,2;61\n;;\n8;OS;No;0;20;60;NA;1.200,25;50",
        "Protein\t007_OD\t8 L\nDR\t1\t0\nMA\t3\t0\n"
        "Secretion rate\t8\t20\nLCN1\t1.5\t#N/A\nLTF\tn.d.\t1,200.25",
        "Patient,007,8\nEye,R,L\nDR,y,n\nMA,3,0\nRate,8,20\nLCN1,1.5,-\nLTF,BLQ,1.20025e3",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    assert read_samples(tmp_path / "t.csv") == CLEAN
    assert [sample.is_usable for sample in CLEAN] == [True, False]


def test_other_columns_rows_and_a_second_table(tmp_path):
    (tmp_path / "t.csv").write_text(
        "No.,Patient,Sample,DR stage,Volume collected,Min,Sec,LTF,Remarks,DR\n"
        "1,7,7_OD,0,22,1,50,4,checked,no\n2,8,,3,9,1,0,5,,\n,Total,,,,,,9,,"
    )
    labels = [
        Sample("7", None, dr=True),
        Sample("8", Eye.LEFT, {}, 4, True),
        Sample("8", Eye.RIGHT, {}, 0, False),
    ]
    assert with_labels(read_samples(tmp_path / "t.csv"), labels) == [
        Sample("7", Eye.RIGHT, {"ltf": 4}, None, False, pytest.approx(12)),
        Sample("8", None, {"ltf": 5}, 4, True, 9),
    ]


def test_a_column_that_gives_the_label_away_is_refused():
    leaky = [replace(s, proteins=s.proteins | {"arm": 2.0 * s.dr}) for s in simulated(0)]
    with pytest.raises(InputError, match="'arm' gives the label away"):
        study(leaky)


def test_a_wide_workbook_loses_no_protein(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Patient", *(f"P{n}" for n in range(600))], ["7", *range(600)]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read_samples(tmp_path / "t.xlsx")[0].proteins["p599"] == 599


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("patient;LTF\n1;1,200", "comma in '1,200'"),
        ("patient,LTF\n1,high", "line 2: 'high' is not a number"),
        ("patient,LTF\n1,2\n1,3", "two different samples"),
        ("patient,LTF,ltf\n1,2,3", "twice"),
        ("patient,volume,time,LTF\n1,9,1,3", "minutes or seconds"),
        ("patient,volume (ml),minutes,LTF\n1,9,1,3", "in microlitres"),
        ("LCN1,LTF\n1,2", "'patient' column"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_samples(tmp_path / "t.csv")


def test_the_eight_measures_and_filling_by_hand():
    truth, given = np.arange(10) < 4, np.array([1, 1, 1, 0, 1, 1, 0, 0, 0, 0], bool)
    worked = [3 / 4, 4 / 6, 0.7, 3 / 5, 4 / 5, 2 / 3, 2.25, 0.375]
    assert eight_measures(truth, given) == pytest.approx(worked)
    values = np.array([[10], [30], [np.nan], [-np.inf]])
    assert Filler.of(values)(values).ravel().tolist() == [10, 30, 10, 9]


def test_no_person_is_on_both_sides_of_a_fold():
    people = np.array([f"p{n // 2}" for n in range(80)])
    tests = list(folds(people, set(people[:30]), np.random.default_rng(0)))
    assert (np.sum(tests, axis=0) == 1).all()
    assert not any(set(people[test]) & set(people[~test]) for test in tests)


def test_a_known_effect_is_found_and_its_markers_are_suggested():
    done = study(simulated(effect=1.2), repeats=2)
    assert done.beats_the_count
    assert done.measures["combined"]["accuracy"][0] > done.measures["count"]["accuracy"][0] + 0.1
    assert (
        len({done.models.proteins[m.column] for m in done.panel.markers} & {"p0", "p1", "p2", "p3"})
        >= 3
    )


def test_real_proteins_with_shuffled_labels_come_out_at_chance(shared):
    runs = [study(real_proteins(shared / "tables", seed), repeats=1) for seed in range(4)]
    assert not any(run.beats_the_count for run in runs)
    for model in runs[0].measures:  # one shuffle of 54 people strays by about 0.09
        assert abs(np.mean([run.measures[model]["accuracy"][0] for run in runs]) - 0.5) < 0.12


def write(path, samples):
    with path.open("w", newline="") as file:
        rows = [
            [s.patient, s.eye.value, s.dr, s.count, s.rate, *s.proteins.values()] for s in samples
        ]
        csv.writer(file).writerows(
            [["patient", "eye", "dr", "ma", "rate", *samples[0].proteins], *rows]
        )
    return path


def test_a_model_is_activated_only_if_it_helps_and_then_scores_visits(tmp_path, desk, seen):
    useless = write(tmp_path / "null.csv", simulated(0, people=40, proteins=4))
    assert "no better" in eyecamp("tears", "fit", useless, "--activate", status=1).stderr
    samples = simulated(2, people=60, proteins=4)
    visits = [seen(given_id=name) for name in "ABC"]
    high, low = (dict.fromkeys(samples[0].proteins, level) for level in (40.0, 0.5))
    base = Sample("", Eye.LEFT, rate=9)
    later = [
        replace(base, patient="A", proteins=high),
        replace(base, patient="B", proteins=low),
        replace(base, patient="C", proteins=high, rate=30),
        replace(base, patient="Nobody", proteins=high),
    ]
    assert (
        "No tear model"
        in eyecamp("tears", "score", write(tmp_path / "l.csv", later), status=1).stderr
    )
    assert (
        "LR+" in eyecamp("tears", "fit", write(tmp_path / "fit.csv", samples), "--activate").stdout
    )
    for _ in range(2):
        lines = json_lines(eyecamp("tears", "score", tmp_path / "l.csv", "--json"))
    assert [desk.store.visits.get(v).decision.value for v in visits] == [
        "refer",
        "routine",
        "routine",
    ]
    assert "secretion rate" in lines[2]["summary"]
    assert len(desk.store.visits.history(visits[0]).companions) == 1
