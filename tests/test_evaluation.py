"""Tables as people save them, the measures, and the shipped bundle on real photographs."""

import numpy as np
import pytest
from conftest import eyecamp, json_lines
from hypothesis import given
from hypothesis import strategies as st

from firmware_app.domain.errors import InputError
from firmware_app.evaluation import statistics
from firmware_app.evaluation.labels import read_labels

CLEAN = """file,split,patient,eye,glaucoma,vcdr
photos/a.jpg,test,007,right,1,0.75
b.jpg,val,8,left,0,
"""


def cases(tmp_path, text, split=None):
    (tmp_path / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_labels(tmp_path / "labels.csv", split)


def test_a_clean_table(tmp_path):
    (case,) = cases(tmp_path, CLEAN, "Test")
    assert (case.photo, case.patient, case.eye) == (tmp_path / "photos/a.jpg", "007", "right")
    assert case.values == {"glaucoma": 1, "vcdr": 0.75}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("0.75", "0,75"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "Camp at Melur, June\n\n" + CLEAN.replace("\n", "\n,,,,,\n\n"),
        CLEAN.replace("file,split", "File,SPLIT").replace("test", "Test").replace("right", "OD"),
        CLEAN.replace(",1,", ",Yes,").replace(",0,", ",0.0,N/A").replace("s/a", "s\\a"),
        CLEAN.replace("0.75", "75%"),
        CLEAN.replace("test", "test.").replace("val", "\uff56al").replace("0.75", "\uff10.75"),
    ],
)
def test_as_people_save_it(text, tmp_path):
    assert cases(tmp_path, text) == cases(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "'file' column"),
        (CLEAN.replace(",1,", ",maybe,"), "line 2: 'glaucoma' is 'maybe'"),
        (CLEAN.replace("0.75", "0,75"), "line 2: the row has more cells"),
        (CLEAN.replace("left", "both"), "line 3: 'both' is not an eye"),
        (CLEAN.replace("vcdr", "Glaucoma"), "two columns"),
        ("file;disc_x\na.jpg;1,204", "thousands"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        cases(tmp_path, text)


@given(st.lists(st.integers(0, 5), min_size=1), st.lists(st.integers(0, 5), min_size=1))
def test_auc_is_the_share_of_pairs_in_order(positives, negatives):
    truth = np.array([1] * len(positives) + [0] * len(negatives))
    pairs = [(p > n) + (p == n) / 2 for p in positives for n in negatives]
    assert statistics.auc(truth, np.array(positives + negatives)) == pytest.approx(np.mean(pairs))


def test_measures_on_worked_examples():
    # Best first: hit, miss, hit.
    assert statistics.average_precision(np.array([[0, 1, 0], [1, 0, 1]])) == pytest.approx(5 / 6)
    assert statistics.quadratic_kappa(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1])) == 0.5
    assert statistics.dice(np.array([1, 1, 0], bool), np.array([0, 1, 0], bool)) == 2 / 3
    certain = statistics.proportion("", [True] * 10)
    assert (certain.low, certain.high) == pytest.approx((0.722, 1), abs=0.001)


def test_one_patients_photographs_do_not_narrow_an_interval():
    values = np.repeat(np.arange(10.0), 20)

    def width(patients):
        figure = statistics.bootstrap("", lambda rows: values[rows].mean(), patients, "")
        return figure.high - figure.low

    assert width(list(map(str, values))) > 3 * width(list(map(str, range(200))))


def figures(*arguments):
    (report,) = json_lines(eyecamp("evaluate", *arguments, "--json"))
    return {figure["name"]: figure for figure in report["figures"]}


def test_an_ungradable_counts_as_a_referral(eyes, tmp_path):
    (tmp_path / "empty.jpg").touch()
    cases(tmp_path, f"file,dr_grade\n{eyes[0]},0\nempty.jpg,0\n{eyes[1]},3\nempty.jpg,3\n")
    found = figures(tmp_path / "labels.csv")
    assert found["Referable DR specificity"]["count"] == "1 of 2, 1 ungradable"
    assert found["Referable DR sensitivity"]["count"] == "1 of 2, 1 ungradable"
    assert found["Referable DR AUC"]["count"] == "2 of 4 photographs, 1 positive"


def test_a_wrong_folder_is_an_error(tmp_path):
    cases(tmp_path, CLEAN)
    assert "--photos" in eyecamp("evaluate", tmp_path / "labels.csv", status=1).stderr


FLOORS = {
    "idrid-lesions": {"Disc Dice": 0.94, "Exudate AUPR": 0.75, "Microaneurysm AUPR": 0.38},
    "idrid-grades": {
        "Referable DR AUC": 0.92,
        "Macula gradable": 0.9,
        "Fovea within a disc radius": 0.9,
    },
    "drishti": {"Disc Dice": 0.94, "Cup Dice": 0.8},
    "diaretdb": {"Haemorrhage or exudate AUC": 0.85, "Macula gradable": 0.75},
}


@pytest.mark.parametrize("name", FLOORS)
def test_accuracy_on_validation_photographs_holds(name, shared):
    found = figures(shared / name / "labels.csv", "--split", "val")
    short = {m: found[m]["value"] for m, floor in FLOORS[name].items() if found[m]["value"] < floor}
    assert short == {}
