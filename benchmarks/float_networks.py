"""`eyecamp evaluate`'s test figures, with the float weights in place of the int8 networks.

python -m benchmarks.float_networks LABELS.csv...
"""

import sys
from dataclasses import replace
from pathlib import Path

from firmware_app.cli.labelled import cases_in, say_figures, trials_of
from firmware_app.evaluation.figures import figures
from firmware_app.inference.bundle import Networks, load_bundle
from firmware_app.referral.policy import load_policy
from firmware_app.screening.examine import Examiner
from quantize.__main__ import float_models
from quantize.int8 import float_network


def main(tables: list[str]) -> None:
    networks = Networks(**{name: float_network(model) for name, model in float_models().items()})
    for table in tables:
        cases = cases_in(Path(table), "test", None)
        published = any("exudate" in case.masks for case in cases)
        examiner = Examiner(replace(load_bundle(), networks=networks), load_policy(), published)
        print(table)
        say_figures(figures(trials_of(cases, examiner), examiner.policy))


if __name__ == "__main__":
    main(sys.argv[1:])
