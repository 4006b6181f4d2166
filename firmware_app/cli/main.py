"""The `eyecamp` command.

Each command imports what it needs when it runs, so that help and `records` start at once.
"""

import ctypes
import os
import sys
from typing import Annotated

import typer

from firmware_app.cli import (
    analyse,
    bench,
    calibrate,
    demo,
    diagnose,
    evaluate,
    files,
    models,
    oct,
    perimetry,
    records,
    screen,
    sync,
    tears,
    upkeep,
)
from firmware_app.domain.errors import DamagedStore, EyecampError, InputError
from firmware_app.terminal import say

_M_ARENA_MAX = -8

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    analyse.analyse,
    screen.screen,
    records.records,
    files.report,
    files.cards,
    files.export,
    sync.enrol,
    sync.sync,
    sync.prune,
    sync.erase,
    upkeep.backup,
    upkeep.restore,
    upkeep.doctor,
    bench.bench,
    diagnose.diagnose,
    diagnose.beliefs,
    evaluate.evaluate,
    calibrate.calibrate,
):
    app.command()(command)
app.command("import")(files.import_)
for group in (models.app, tears.app, oct.app, perimetry.app):
    app.add_typer(group)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        say(f"eyecamp {metadata.version('eyecamp')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _eyecamp(
    context: typer.Context,
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Offline screening for diabetic retinopathy and glaucoma.

    Without a command, it opens the terminal UI for a camp day.
    """
    if context.invoked_subcommand is None:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise InputError("The terminal UI needs a terminal. For the commands: eyecamp --help")
        from firmware_app.tui.launch import run

        run()


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin as numpy loads
    if "CS_GNU_LIBC_VERSION" in os.confstr_names:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)  # or each thread hoards what it has freed
    try:
        app(prog_name="eyecamp")
    except (EyecampError, OSError) as error:
        remedy = " See: eyecamp restore --help" * isinstance(error, DamagedStore)
        say(f"Error: {error}{remedy}", aside=True)
        raise SystemExit(1) from None
