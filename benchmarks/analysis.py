"""Time the analysis of each photograph: `python -m benchmarks.analysis PHOTO...`.

Run it on an idle machine. Each time is the median of several runs.
"""

import io
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image

from firmware_app.inference.bundle import load_bundle
from firmware_app.referral.policy import load_policy
from firmware_app.screening.examine import Examiner

RUNS = 7


def processor_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return 1000 * statistics.median(times)


def command(path: str) -> tuple[float, float]:
    """Wall seconds and peak megabytes of `eyecamp analyse`, from a cold interpreter."""
    began = time.perf_counter()
    arguments = [sys.executable, "-m", "firmware_app", "analyse", "--json", path]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as child:
        _, _, usage = os.wait4(child.pid, 0)
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def plain_decode(content: bytes) -> None:
    Image.open(io.BytesIO(content)).load()


def main(paths: list[str]) -> None:
    # A child's peak memory starts from its parent's, so these run while this process is small.
    commands = [sorted(command(path) for _ in range(RUNS))[RUNS // 2] for path in paths]
    examiner = Examiner(load_bundle(), load_policy())
    print("megapixels  plain decode ms  analysis ms  command s  command MB  file")
    for path, (seconds, megabytes) in zip(paths, commands, strict=True):
        width, height = Image.open(path).size
        decode = processor_ms(partial(plain_decode, Path(path).read_bytes()))
        analysis = processor_ms(partial(examiner.examine, path))
        print(
            f"{width * height / 1e6:10.1f}  {decode:15.0f}  {analysis:11.0f}  {seconds:9.2f}  "
            f"{megabytes:10.0f}  {Path(path).name}"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
