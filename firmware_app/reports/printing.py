"""Print through CUPS."""

import re
import subprocess
from enum import Enum

from firmware_app.domain.errors import EyecampError

_PATIENCE_S = 15
_MM_A_POINT = 25.4 / 72


class Paper(str, Enum):
    A4 = "a4"
    ROLL_80 = "80mm"
    ROLL_58 = "58mm"


class PrintError(EyecampError):
    """Nothing went to the printer."""


def printers() -> list[str]:
    try:
        return _run(["lpstat", "-e"]).split()
    except PrintError:
        return []


def print_pdf(content: bytes, printer: str, paper: Paper) -> None:
    if not printer:
        raise PrintError("No printer is chosen.")
    # CUPS accepts jobs for a stopped printer, and the person would go home with nothing.
    if " disabled since " in _run(["lpstat", "-p", printer]):
        raise PrintError("The printer is stopped. Check its paper and cable.")
    media = "A4"
    if paper is not Paper.A4 and (box := re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", content)):
        width, length = (round(float(points) * _MM_A_POINT) for points in box.groups())
        media = f"Custom.{width}x{length}mm"
    _run(["lp", "-d", printer, "-t", "eyecamp", "-o", f"media={media}"], content)


def _run(command: list[str], content: bytes = b"") -> str:
    try:
        done = subprocess.run(
            ["env", "LC_ALL=C", *command], input=content, capture_output=True, timeout=_PATIENCE_S
        )
    except subprocess.TimeoutExpired as error:
        raise PrintError("The printer does not answer.") from error
    if done.returncode:
        raise PrintError(f"Printing failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")
