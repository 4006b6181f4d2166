"""Count the decisions that both runtimes share: `python -m benchmarks.runtimes LABELS...`."""

import sys
from pathlib import Path

from firmware_app.domain.runtimes import Runtime
from firmware_app.evaluation.labels import read_labels
from firmware_app.evaluation.trials import run_trials
from firmware_app.inference.bundle import load_bundle
from firmware_app.referral.policy import load_policy
from firmware_app.screening.examine import Examiner
from firmware_app.statistics import wilson


def main(tables: list[str]) -> None:
    examiners = [Examiner(load_bundle(runtime=runtime), load_policy()) for runtime in Runtime]
    same = total = 0
    for table in tables:
        cases = read_labels(Path(table), "test").cases
        first, second = ([t.outcome for t in run_trials(cases, each)] for each in examiners)
        agreed = sum(a is b for a, b in zip(first, second, strict=True))
        print(f"{Path(table).parent.name}: {agreed} of {len(cases)}", flush=True)
        same, total = same + agreed, total + len(cases)
    low, high = wilson(same, total)
    print(f"All: {same} of {total}, {same / total:.4f} ({low:.4f}-{high:.4f})")


if __name__ == "__main__":
    main(sys.argv[1:])
