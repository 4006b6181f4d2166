"""Three checks of the tear models, for want of labelled tears.

python -m benchmarks.tears DATA/tables
"""

import csv
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from firmware_app.companions.tears.samples import Sample, read_samples
from firmware_app.companions.tears.study import MEASURES, study
from firmware_app.domain.findings import Eye

_SHUFFLES = 12


def debrecen(tables: Path) -> list[Sample]:
    """Its exudate measures stand in for proteins."""
    with (tables / "debrecen.csv").open(newline="") as table:
        return [
            Sample(
                str(number),
                None,
                {name: float(value) for name, value in row.items() if name.startswith("exudate")},
                float(row["ma1"]),
                row["dr"] == "1",
            )
            for number, row in enumerate(csv.DictReader(table))
        ]


def real_proteins(tables: Path, seed: int) -> list[Sample]:
    """With labels and counts drawn at random, so that nothing can be learnt."""
    samples, rng = read_samples(tables / "tear_proteins.tsv"), np.random.default_rng(seed)
    labels = rng.permutation(len(samples)) % 2
    return [
        replace(sample, dr=bool(dr), count=int(rng.poisson(3)))
        for sample, dr in zip(samples, labels, strict=True)
    ]


def simulated(effect: float, people: int = 80, proteins: int = 34) -> list[Sample]:
    """DR raises the first four proteins by `effect` deviations. A person's eyes are alike."""
    rng, samples = np.random.default_rng(0), []
    for person in range(people):
        dr = person % 2 == 1
        own = 0.8 * rng.standard_normal(proteins) + effect * dr * (np.arange(proteins) < 4)
        for eye in Eye:
            levels = np.exp(own + 0.6 * rng.standard_normal(proteins)).round(4).tolist()
            named = {f"p{number}": level for number, level in enumerate(levels)}
            samples.append(Sample(f"s{person}", eye, named, int(rng.poisson(2 + dr)), dr, 9))
    return samples


def main(tables: Path) -> None:
    print(f"| | {' | '.join(MEASURES)} |")
    for title, samples in (
        ("Debrecen", debrecen(tables)),
        ("Shuffled", real_proteins(tables, 1)),
        ("Simulated", simulated(1.0)),
    ):
        done = study(samples)
        for name, own in done.measures.items():
            cells = (f"{pair[0]:.2f} ({pair[1]:.2f})" if pair else "-" for pair in own.values())
            print(f"| {title}, {name} | {' | '.join(cells)} |")
        print(done.gain)
    runs = [study(real_proteins(tables, seed), repeats=1) for seed in range(_SHUFFLES)]
    for name in runs[0].measures:
        accuracy = np.mean([(run.measures[name]["accuracy"] or (np.nan,))[0] for run in runs])
        print(f"{name}: accuracy {accuracy:.2f} over {_SHUFFLES} shuffles")
    print(f"Beats the count in {sum(run.beats_the_count for run in runs)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
