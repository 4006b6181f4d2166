"""The glaucoma classifier's test AUC on a set that it never learnt from.

python -m benchmarks.left_out DATA [MINUTES]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from firmware_app.analysis.glaucoma import GLAUCOMA_PX, classifier_input
from firmware_app.cli.labelled import cases_in, say_figures, trials_of
from firmware_app.evaluation.figures import headline_figures
from firmware_app.inference.bundle import load_bundle
from firmware_app.inference.fitted import Linear
from firmware_app.inference.onnx_network import OnnxNetwork
from firmware_app.referral.policy import load_policy
from firmware_app.screening.examine import Examiner
from models import glaucoma, training
from models.data import Sets
from quantize.export import to_onnx
from quantize.int8 import quantize

_CLASSIFIER_ALONE = Linear((1.0, 0.0), 0.0)  # the shipped score was fitted on all three sets


def main(data: Path, minutes: float) -> None:
    discs, bundle = glaucoma.find_discs(Sets(data), list(glaucoma.SHARES), "train"), load_bundle()
    for name in ("hygd", "drishti", "odir"):
        rest = {other: groups for other, groups in discs.items() if other != name}
        net = glaucoma.network(pretrained=True)
        glaucoma.learn("left_out", net, rest, {}, minutes, np.random.default_rng(0))
        (training.WEIGHTS / "left_out.pt").unlink()
        some = [found for groups in rest.values() for group in groups for found in group[:12]]
        int8 = quantize(to_onnx(net, GLAUCOMA_PX), [classifier_input(f.disc) for f in some])
        networks = replace(bundle.networks, glaucoma=OnnxNetwork(int8))
        scores = replace(bundle.scores, glaucoma=_CLASSIFIER_ALONE)
        examiner = Examiner(replace(bundle, networks=networks, scores=scores), load_policy())
        trials = trials_of(cases_in(data / name / "labels.csv", "test", None), examiner)
        print(f"Without {name}")
        say_figures([f for f in headline_figures(trials) if f.name == "Glaucoma AUC"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 1.5)
