"""Training and quantization, on toy problems and on the committed weights."""

import numpy as np
import pytest

pytest.importorskip("timm", reason="needs the train extra")

import onnx
import torch
from sklearn.ensemble import GradientBoostingClassifier

from firmware_app.analysis.contrast import local_contrast
from firmware_app.analysis.glaucoma import appearance
from firmware_app.analysis.pipeline import measure
from firmware_app.domain.errors import ModelError
from firmware_app.inference.boosting import as_numbers
from firmware_app.inference.bundle import Networks
from firmware_app.inference.encoding import unpack
from firmware_app.inference.manifest import SHIPPED
from firmware_app.inference.onnx_network import OnnxNetwork
from firmware_app.photo.reader import read_photo
from firmware_app.sample import PHOTOGRAPH
from models import training
from models.logistic import fit_logistic
from models.networks import ThinUNet, full_size
from quantize.__main__ import INPUT_PX, float_models
from quantize.export import to_onnx
from quantize.int8 import float_network, quantize
from quantize.parity import require_parity
from quantize.tflite import to_tflite


def test_the_device_unpacks_logits_as_training_does():
    logits = torch.randn(1, 8, 3, 5)
    assert np.array_equal(unpack(logits[0].permute(1, 2, 0).numpy()), full_size(logits)[0])


def test_the_loop_learns_and_checkpoints(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "WEIGHTS", tmp_path)
    net = torch.nn.Linear(1, 1, bias=False)
    training.train("toy", net, lambda: (net.weight - 1.5).square().sum(), lambda: 0.0, 0.02, 0.3)
    assert training.load("toy", torch.nn.Linear(1, 1, bias=False)).weight.item() == pytest.approx(
        1.5, abs=0.1
    )


@pytest.mark.parametrize("onnx_file", sorted(SHIPPED.glob("*.onnx")), ids=lambda path: path.stem)
def test_each_shipped_tflite_file_is_its_onnx_file_restated(onnx_file):
    assert to_tflite(onnx_file.read_bytes()) == onnx_file.with_suffix(".tflite").read_bytes()


def test_folding_the_stem_changes_no_result(retina, monkeypatch):
    torch.manual_seed(0)
    original = to_onnx(
        torch.nn.Sequential(torch.nn.Conv2d(3, 8, 7, 2, 3), torch.nn.Conv2d(8, 2, 1)), 64
    )
    picture = np.asarray(retina.resize((64, 64)))
    folded = quantize(original, [picture])
    monkeypatch.setattr("quantize.int8.fold_stem", lambda _: None)
    plain = quantize(original, [picture])
    assert folded != plain
    assert np.array_equal(OnnxNetwork(folded)(picture), OnnxNetwork(plain)(picture))


def test_quantization_passes_a_faithful_network_and_refuses_a_stray(retina):
    rgb = np.asarray(retina.crop((300, 200, 556, 456)))
    pictures = [local_contrast(rgb, np.ones((256, 256), bool))]
    original = to_onnx(training.load("vessels", ThinUNet(1, (16, 24, 32))), 256)
    reference = float_network(original)
    assert (
        require_parity("vessel", reference, OnnxNetwork(quantize(original, pictures)), pictures)
        < 0.05
    )
    torch.manual_seed(0)
    stray = OnnxNetwork(quantize(to_onnx(ThinUNet(1, (16, 24, 32)), 256), pictures))
    with pytest.raises(ModelError, match="strays"):
        require_parity("vessel", reference, stray, pictures)


@pytest.mark.parametrize("name", INPUT_PX)
def test_every_shipped_convolution_is_int8(name):
    graph = onnx.load(SHIPPED / f"{name}.onnx").graph
    made_by = {node.output[0]: node for node in graph.node}
    types = {tensor.name: tensor.data_type for tensor in graph.initializer}
    weights = [made_by[node.input[1]].input[0] for node in graph.node if node.op_type == "Conv"]
    assert {types[weight] for weight in weights} == {onnx.TensorProto.INT8}


def test_the_shipped_networks_come_from_the_committed_weights(examiner):
    floats, shipped = (
        Networks(**{name: float_network(model) for name, model in float_models().items()}),
        examiner.bundle.networks,
    )
    before, after = (measure(read_photo(PHOTOGRAPH), networks) for networks in (floats, shipped))
    assert after.disc.centre_px == pytest.approx(before.disc.centre_px, abs=3)
    assert after.disc.vcdr == pytest.approx(before.disc.vcdr, abs=0.04)
    assert appearance(after.disc, shipped.glaucoma) == pytest.approx(
        appearance(after.disc, floats.glaucoma), abs=0.6
    )
    assert after.opinion == pytest.approx(before.opinion, abs=0.6)
    for name in ("lesions", "exudate_patches"):
        logits = [
            getattr(n, name)(after.lesions.contrast).clip(-11, 11).ravel()
            for n in (floats, shipped)
        ]
        assert np.corrcoef(logits)[0, 1] > 0.9


def test_boosted_trees_as_numbers_match_scikit_learn():
    features = np.random.default_rng(0).normal(size=(300, 5)).astype(np.float32)
    fitted = GradientBoostingClassifier(n_estimators=20).fit(
        features, features[:, 0] * features[:, 1] > 0.2
    )
    expected = fitted.predict_proba(features)[:, 1]
    assert as_numbers(fitted).probability(features) == pytest.approx(expected, abs=1e-4)


def test_logistic_fit_recovers_weights_and_keeps_them_rising():
    rng = np.random.default_rng(0)
    features = rng.normal(3, 2, (8000, 2))
    truth = rng.logistic(size=8000) < features @ [1.0, -0.5] - 1
    free = fit_logistic(features, truth, np.ones(8000), 0.1, rising=False)
    assert (*free.weights, free.bias) == pytest.approx((1, -0.5, -1), abs=0.12)
    assert fit_logistic(features, truth, np.ones(8000), 0.1).weights[1] == 0
