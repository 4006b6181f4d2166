"""The bundle is whole, small and checked."""

import shutil

import pytest

from firmware_app.domain.errors import ModelError
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.bundle import load_bundle
from firmware_app.inference.manifest import SHIPPED
from firmware_app.upkeep.self_test import self_test
from models.shipping import megabytes, ship

FILES = sorted(path.name for path in SHIPPED.iterdir())


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "bundle")


@pytest.mark.parametrize("runtime", Runtime)
def test_it_is_under_20_megabytes(runtime):
    assert 10 < megabytes({name: (SHIPPED / name).read_bytes() for name in FILES}, runtime) < 20


@pytest.mark.parametrize("name", FILES)
def test_a_changed_or_missing_file_is_refused(name, copy):
    content = bytearray((copy / name).read_bytes())
    content[len(content) // 2] ^= 1
    (copy / name).write_bytes(content)
    runtime = Runtime.LITERT if name.endswith(".tflite") else Runtime.ONNX
    load = self_test if name == "answers.json" else load_bundle
    with pytest.raises(ModelError, match="damaged"):
        load(copy, runtime)
    (copy / name).unlink()
    with pytest.raises(ModelError, match=name):
        load(copy, runtime)


def test_new_content_is_a_new_version(copy):
    ship({"scores.json": (copy / "scores.json").read_bytes() + b" "}, copy)
    assert load_bundle(copy).version != load_bundle().version


def test_scores_fitted_to_an_old_network_do_not_outlive_it(copy):
    ship({"lesions.onnx": (copy / "disc.onnx").read_bytes()}, copy)
    with pytest.raises(ModelError, match="scores"):
        load_bundle(copy)
