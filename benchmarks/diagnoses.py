"""The formulations side by side, from photographs alone.

python -m benchmarks.diagnoses DATA [SPLIT]
"""

import sys
from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from firmware_app.domain.companions import Formulation, Selection
from firmware_app.evaluation.labels import read_labels
from firmware_app.reasoning.beliefs import Evidence, read_beliefs
from firmware_app.reasoning.differential import differential, is_match, is_perfect_match
from firmware_app.statistics import proportion
from models.beliefs import diagnoses_of, evidence_of
from models.data import each

_Names = Sequence[Sequence[str]]


def _share(outcomes: list[bool]) -> str:
    figure = proportion("", outcomes)
    return f"{figure.value:.2f} ({figure.low:.2f}-{figure.high:.2f})"


def _row(title: str, truths: _Names, answers: _Names) -> None:
    ill = [(truth, given) for truth, given in zip(truths, answers, strict=True) if truth]
    well = [bool(given) for truth, given in zip(truths, answers, strict=True) if not truth]
    cases = Counter(name for truth in truths for name in truth)
    found = {name: sum(name in t and name in g for t, g in ill) for name, _ in cases.most_common()}
    cells = [
        title,
        *(_share([fits(*pair) for pair in ill]) for fits in (is_match, is_perfect_match)),
        _share(well),
        f"{np.mean([found[name] / cases[name] for name in cases]):.2f}",
        f"{np.mean([len(given) for _, given in ill if given] or [0]):.1f}",
        ", ".join(f"{name} {count}/{cases[name]}" for name, count in found.items()),
    ]
    print(f"| {' | '.join(cells)} |")


def compare(truths: _Names, evidence: Sequence[Evidence]) -> None:
    beliefs = read_beliefs()
    print(f"{sum(map(bool, truths))} diagnosed eyes, {sum(not truth for truth in truths)} healthy")
    print("| | Match | Perfect | Healthy diagnosed | Mean recall | Diagnoses given | Recall |")
    _row("default", truths, [differential(beliefs, own).diagnoses for own in evidence])
    for way, selection in product(Formulation, Selection):
        answers = [
            differential(beliefs, e, way, selection, published=True).diagnoses for e in evidence
        ]
        _row(f"{way.value}, {selection.value}", truths, answers)
    _row("always BDR", truths, [["BDR"]] * len(truths))


def main(data: Path, split: str) -> None:
    for name in ("odir", "idrid-grades"):
        cases = [
            case
            for case in read_labels(data / name / "labels.csv", split).cases
            if diagnoses_of(case) or case.values.get("normal", case.values.get("dr_grade") == 0)
        ]
        compare([diagnoses_of(case) for case in cases], each(evidence_of, cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "test")
