"""The real UI on a pseudo-terminal, driven by keys."""

import os
import re
import select
import signal
import subprocess
import time
from pathlib import Path

from firmware_app.bench.timing import EYECAMP, Cost, environment
from firmware_app.domain.errors import EyecampError

F4, ESCAPE = "\x1bOS", "\x1b"
_PATIENCE_S = 600
_STYLE = re.compile(rb"\x1b\[[0-9;?]*[a-zA-Z]")


class Console:
    def __init__(self, home: Path, **variables: str) -> None:
        self._terminal, far_end = os.openpty()
        given = environment(home) | {"TERM": "linux", "COLUMNS": "80", "LINES": "24"} | variables
        self._began, self._before_s, self._shown = time.perf_counter(), 0.0, b""
        self._process = subprocess.Popen(
            EYECAMP,
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            env=given,
            start_new_session=True,
        )
        os.close(far_end)

    def close(self) -> None:
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._terminal)

    def type(self, keys: str, then: str) -> None:
        """Returns once `then` has been drawn."""
        self._shown, deadline = b"", time.monotonic() + _PATIENCE_S
        os.write(self._terminal, keys.encode())
        while then.encode() not in _STYLE.sub(b"", self._shown):
            if not self._read(deadline - time.monotonic()):
                raise EyecampError(f"The UI never showed '{then}'.")

    def idle(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._read(deadline - time.monotonic()):
            self._shown = b""

    def lap(self) -> Cost:
        """Since the last one."""
        about = Path("/proc", str(self._process.pid))
        ticks = (about / "stat").read_text().rpartition(")")[2].split()[11:15]
        used_s, now = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), time.perf_counter()
        kibibytes = int((about / "status").read_text().partition("VmHWM:")[2].split()[0])
        cost = Cost(
            1000 * (now - self._began), 1000 * (used_s - self._before_s), kibibytes * 1024 / 10**6
        )
        self._began, self._before_s = now, used_s
        return cost

    def _read(self, seconds: float) -> bool:
        if seconds <= 0 or not select.select([self._terminal], [], [], seconds)[0]:
            return False
        self._shown = self._shown[-20_000:] + os.read(self._terminal, 65536)
        return True
