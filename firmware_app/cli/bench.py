from pathlib import Path
from typing import Annotated

import typer

from firmware_app.cli.options import Json
from firmware_app.terminal import say, say_json

_ROW = "{:<9}{:<38}{:>9}{:>9}{:>5}  {}"


def bench(
    photos: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PHOTO]...", help="To resize and time, in place of the sample."),
    ] = None,
    choose: Annotated[bool, typer.Option("--choose", help="Only choose the runtime.")] = False,
    folder: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="Photographs in the folder's test.")
    ] = 40,
    as_json: Json = False,
) -> None:
    """Choose the faster runtime, and time each stage and interface. Let the device be idle."""
    from firmware_app.bench.runtimes import choose_runtime
    from firmware_app.bench.suite import Sizes, bench
    from firmware_app.screening.home import home_folder

    home = home_folder()
    if not as_json:
        say(_ROW.format("", "", "Proc. ms", "Wall ms", "MB", ""))
    for row in choose_runtime(home) if choose else bench(home, photos or [], Sizes(folder=folder)):
        times = (f"{ms:,.{1 * (ms < 100)}f}" for ms in (row.processor_ms, row.wall_ms))
        line = _ROW.format(row.group, row.name, *times, row.peak_mb or "", row.note)
        say_json(row) if as_json else say(line.rstrip())
