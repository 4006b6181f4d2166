"""Count the beliefs of what our analysis measures, from diagnosed training photographs."""

import re
from functools import cache, partial

from numpy.random import Generator

from firmware_app.analysis.pipeline import analyse
from firmware_app.evaluation.labels import Case
from firmware_app.inference.bundle import load_bundle
from firmware_app.photo.reader import read_photo
from firmware_app.reasoning.beliefs import ABSENT, SHIPPED, read_beliefs
from firmware_app.reasoning.counting import counted
from firmware_app.reasoning.evidence import measured_evidence
from firmware_app.screening.diagnosing import as_csv
from models.data import Sets, each

_shipped = cache(load_bundle)

KEYWORDS = {
    "BDR": r"(mild|moderate|severe) non ?proliferative retinopathy|diabetic retinopathy",
    "PDR": r"(severe )?proliferative diabetic retinopathy",
    "HTR": r"hypertensive retinopathy",
    "ASR": r"arteriosclerosis",
    "CNV": r"wet age-related macular degeneration|idiopathic choroidal neovascularization",
    "BRVO": r"(old )?branch retinal vein occlusion",
    "CRVO": r"(old )?central retinal vein occlusion",
    "BRAO": r"branch retinal artery occlusion",
    "CRAO": r"central retinal artery occlusion",
}
"""ODIR's, each matched whole."""
_MOST_OF_BDR = 200


def diagnoses_of(case: Case) -> list[str]:
    if not case.keywords:
        grade = case.values.get("dr_grade")
        return [] if not grade else ["PDR" if grade == 4 else "BDR"]
    words = [word.strip() for word in re.split("[;,\uff0c]", case.keywords)]
    return [name for name, form in KEYWORDS.items() if any(map(partial(re.fullmatch, form), words))]


def evidence_of(case: Case) -> dict[str, str]:
    return measured_evidence(analyse(read_photo(case.photo), _shipped()))


def fit(sets: Sets, rng: Generator) -> None:
    cases = [c for name in ("odir", "idrid-grades") for c in sets.cases(name, "train")]
    common = [case for case in cases if diagnoses_of(case) == ["BDR"]]
    chosen = [case for case in cases if diagnoses_of(case) not in ([], ["BDR"])]
    chosen += (common[row] for row in rng.permutation(len(common))[:_MOST_OF_BDR])
    seen = zip(map(diagnoses_of, chosen), each(evidence_of, chosen), strict=True)
    # An eye in which nothing shows is called normal before any belief is consulted.
    found = [(truth, own) for truth, own in seen if set(own.values()) - {ABSENT}]
    source = "ODIR and IDRiD (training splits; model-labelled findings)"
    table = as_csv(counted(read_beliefs(), found, source))
    SHIPPED.write_text(table.decode("utf-8-sig").replace("\r\n", "\n"))
