"""LiteRT beside ONNX Runtime, and the bench that chooses between them."""

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from conftest import eyecamp, json_lines

from firmware_app import sample
from firmware_app.bench import camp_day, runtimes
from firmware_app.bench.suite import Sizes, bench
from firmware_app.domain.errors import ModelError
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.bundle import load_networks
from firmware_app.inference.installed import runtime_in
from firmware_app.inference.manifest import SHIPPED
from firmware_app.inference.onnx_network import providers
from firmware_app.upkeep.self_test import self_test
from quantize.parity import MAX_DRIFT, drift


def test_each_tflite_file_is_all_integers_and_follows_its_onnx_twin(retina):
    twins = [vars(load_networks(runtime=runtime)) for runtime in Runtime]
    for name in twins[0]:
        model = Interpreter(str(SHIPPED / f"{name}.tflite"))
        assert {tensor["dtype"] for tensor in model.get_tensor_details()} == {np.int8, np.int32}
        picture = np.asarray(retina.resize(tuple(model.get_input_details()[0]["shape"][1:3])))
        assert drift(twins[0][name], twins[1][name], [picture]) < MAX_DRIFT, name


@pytest.mark.parametrize("runtime", Runtime)
def test_the_shipped_bundle_gives_its_known_answers(runtime):
    self_test(SHIPPED, runtime)
    done = eyecamp("analyse", sample.PHOTOGRAPH, "--json", "--runtime", runtime.value)
    assert (json_lines(done)[0]["decision"], done.stderr) == ("routine", "")


@pytest.mark.parametrize("runtime", Runtime)
def test_four_cores_give_the_same_logits_as_two(runtime, retina, monkeypatch):
    logits = []
    for cores in (2, 4):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        logits.append(load_networks(runtime=runtime).survey(np.asarray(retina.resize((320, 320)))))
    assert np.array_equal(*logits)


def test_a_gpu_comes_first_and_no_cloud_provider_is_ever_used():
    offered = ["Azure", "CPU", "CUDA", "Tensorrt"]
    chosen = providers([f"{name}ExecutionProvider" for name in offered])
    assert [name.removesuffix("ExecutionProvider") for name, _ in chosen] == offered[:0:-1]


@pytest.mark.parametrize("broken", Runtime)
def test_a_runtime_with_wrong_answers_is_never_chosen(broken, home, monkeypatch):
    def failing(_folder, runtime, _bundle):
        if runtime is broken:
            raise ModelError("Wrong.")

    monkeypatch.setattr(runtimes, "self_test", failing)
    assert [row.note for row in runtimes.choose_runtime(home)] == ["not usable. Wrong.", "chosen"]
    assert runtime_in(home) is not broken


def test_the_bench_runs_through_and_stores_only_its_choice(home, monkeypatch):
    monkeypatch.setattr(camp_day, "IDLE_S", 0.1)
    rows = list(bench(home, [sample.PHOTOGRAPH], Sizes((1,), 1, folder=2, people=1, visits=1)))
    groups = {"runtime", "baseline", "analysis", "command", "stage", "folder", "ui", "store"}
    assert {row.group for row in rows} == groups
    assert all(row.wall_ms > 0 for row in rows if row.group != "store")
    quickest = min((row for row in rows if row.group == "runtime"), key=lambda row: row.wall_ms)
    assert quickest.wall_ms == next(row.wall_ms for row in rows if row.name == runtime_in(home))
    assert [path.name for path in home.rglob("*")] == ["models", "runtime"]
