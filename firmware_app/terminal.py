"""Output that keeps users' text as text."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeVar

import msgspec

from firmware_app.domain.labels import printable

_Item = TypeVar("_Item")


def say(text: str = "", *, aside: bool = False) -> None:
    """Print without letting a name steer the terminal. An aside goes to standard error."""
    stream = sys.stderr if aside else sys.stdout
    encoding = stream.encoding or "utf-8"
    safe = printable(text).encode(encoding, "backslashreplace").decode(encoding)
    print(safe, file=stream, flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value, default=msgspec.to_builtins, allow_nan=False), flush=True)


@contextmanager
def libraries_hushed() -> Iterator[TextIO]:
    """Drop what compiled libraries print. Yields the real standard error."""
    with open(os.dup(2), "w") as real, open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield real
        finally:
            os.dup2(real.fileno(), 2)


def with_progress(items: Iterable[_Item], total: int, what: str) -> Iterable[_Item]:
    """Show a bar on standard error, when someone is there to see it."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn(what),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    with bar:
        yield from bar.track(items, total)
