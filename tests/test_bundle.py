"""The bundle is whole, small and checked."""

import shutil

import pytest

from firmware_app.domain.errors import ModelError
from firmware_app.inference.bundle import load_bundle
from firmware_app.inference.manifest import SHIPPED
from models.shipping import ship

FILES = sorted(path.name for path in SHIPPED.iterdir())


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "bundle")


def test_it_is_under_20_megabytes():
    assert sum((SHIPPED / name).stat().st_size for name in FILES) < 20 * 10**6


@pytest.mark.parametrize("name", FILES)
def test_a_changed_or_missing_file_is_refused(name, copy):
    content = bytearray((copy / name).read_bytes())
    content[len(content) // 2] ^= 1
    (copy / name).write_bytes(content)
    with pytest.raises(ModelError, match="damaged"):
        load_bundle(copy)
    (copy / name).unlink()
    with pytest.raises(ModelError, match=name):
        load_bundle(copy)


def test_new_content_is_a_new_version(copy):
    ship({"scores.json": (copy / "scores.json").read_bytes() + b" "}, copy)
    assert load_bundle(copy).version != load_bundle().version


def test_scores_fitted_to_an_old_network_do_not_outlive_it(copy):
    ship({"lesions.onnx": (copy / "disc.onnx").read_bytes()}, copy)
    with pytest.raises(ModelError, match="scores"):
        load_bundle(copy)
