"""Choose the faster runtime for this device, among those that give the known answers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from firmware_app import sample
from firmware_app.bench.timing import Cost, Row, cost_of
from firmware_app.domain.errors import ModelError
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.installed import bundle_folder, save_runtime
from firmware_app.screening.examine import examiner_in
from firmware_app.upkeep.self_test import self_test


def choose_runtime(home: Path) -> Iterator[Row]:
    costs: dict[Runtime, Cost] = {}
    faults = []
    for runtime in Runtime:
        try:
            costs[runtime] = _cost(home, runtime)
        except ModelError as error:
            faults.append(error)
            yield Row("runtime", runtime.value, 0, 0, note=f"not usable. {error}")
    if not costs:
        raise faults[0]
    save_runtime(home, best := min(costs, key=costs.__getitem__))
    for runtime, cost in costs.items():
        yield cost.row("runtime", runtime.value, "chosen" * (runtime is best))


def _cost(home: Path, runtime: Runtime) -> Cost:
    examiner = examiner_in(home, runtime=runtime)
    self_test(bundle_folder(home), runtime, examiner.bundle)
    return cost_of(partial(examiner.examine, str(sample.PHOTOGRAPH)), 3)
