"""Measure work in this process, or a command in one of its own."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from firmware_app.domain.errors import EyecampError

RUNS = 5
EYECAMP = (sys.executable, "-m", "firmware_app")
# A child's peak memory starts from its parent's, so a bare interpreter stands between.
_LAUNCHER = """
import os, sys, time
cores, command = int(sys.argv[1]), sys.argv[2:]
if cores:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
began, quiet = time.perf_counter(), (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)
_, status, used = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=[quiet]), 0)
print(used.ru_utime + used.ru_stime, time.perf_counter() - began, used.ru_maxrss)
sys.exit(bool(status))
"""


@dataclass(frozen=True)
class Row:
    group: str
    name: str
    processor_ms: float
    """Over all threads."""
    wall_ms: float
    peak_mb: float | None = None
    note: str = ""


@dataclass(frozen=True, order=True)
class Cost:
    wall_ms: float
    processor_ms: float
    peak_mb: float | None = None

    def row(self, group: str, name: str, note: str = "") -> Row:
        peak = self.peak_mb and round(self.peak_mb)
        return Row(group, name, round(self.processor_ms, 1), round(self.wall_ms, 1), peak, note)


def cost_of(work: Callable[[], object], runs: int = RUNS) -> Cost:
    """Medians."""
    walls, processors = [], []
    for _ in range(runs):
        wall, processor = time.perf_counter(), time.process_time()
        work()
        walls.append(time.perf_counter() - wall)
        processors.append(time.process_time() - processor)
    return Cost(1000 * statistics.median(walls), 1000 * statistics.median(processors))


def environment(home: Path) -> dict[str, str]:
    inherited = {name: text for name, text in os.environ.items() if not name.startswith("EYECAMP_")}
    return inherited | {"EYECAMP_HOME": str(home)}


def command_cost(home: Path, arguments: Sequence[object], runs: int = 3, cores: int = 0) -> Cost:
    """The middle run, each from a cold interpreter."""
    costs = []
    for _ in range(runs):
        command = [
            sys.executable,
            "-S",
            "-c",
            _LAUNCHER,
            str(cores),
            *EYECAMP,
            *map(str, arguments),
        ]
        done = subprocess.run(command, capture_output=True, text=True, env=environment(home))
        if done.returncode:
            raise EyecampError(f"eyecamp {arguments[0]} failed. {done.stderr.strip()}")
        processor_s, wall_s, kibibytes = map(float, done.stdout.split())
        costs.append(Cost(1000 * wall_s, 1000 * processor_s, kibibytes * 1024 / 10**6))
    return sorted(costs)[runs // 2]
