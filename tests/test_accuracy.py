"""The shipped bundle on real validation photographs: a change must not silently cost accuracy.

Each floor lies a little under what the bundle reaches.
"""

import pytest
from conftest import ROOT, eyecamp, json_lines

FLOORS = {
    "idrid-lesions": {
        "Disc Dice": 0.96,
        "Exudate AUPR": 0.76,
        "Haemorrhage AUPR": 0.64,
        "Microaneurysm AUPR": 0.39,
    },
    "idrid-grades": {
        "Referable DR AUC": 0.985,
        "Referable DR sensitivity": 0.94,
        "Referable DR specificity": 0.88,
        "Macula gradable": 0.96,
    },
    "drishti": {"Disc Dice": 0.97, "Cup Dice": 0.91},
    "diaretdb": {
        "Haemorrhage or exudate AUC": 0.9,
        "Haemorrhage or exudate specificity": 0.75,
        "Macula gradable": 0.93,
    },
    "hard-captures": {"Ungradable stopped": 0.9},
}


@pytest.mark.parametrize("name", FLOORS)
def test_accuracy_on_validation_photographs_holds(name, shared):
    table = "models/gradability.csv" if name == "hard-captures" else shared / name / "labels.csv"
    done = eyecamp("evaluate", ROOT / table, "--photos", shared / name, "--split", "val", "--json")
    found = {figure["name"]: figure["value"] for figure in json_lines(done)[0]["figures"]}
    assert {m: found[m] for m, floor in FLOORS[name].items() if found[m] < floor} == {}
