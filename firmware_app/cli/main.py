"""The `eyecamp` command.

Each command imports what it needs when it runs, so that help and `records` start at once.
"""

from importlib import metadata
from typing import Annotated

import typer

from firmware_app.cli import analyse, calibrate, demo, evaluate, records, screen
from firmware_app.cli.terminal import say
from firmware_app.domain.errors import EyecampError

app = typer.Typer(
    no_args_is_help=True,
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
    evaluate.evaluate,
    calibrate.calibrate,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"eyecamp {metadata.version('eyecamp')}")
        raise typer.Exit


@app.callback()
def _eyecamp(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Offline screening for diabetic retinopathy and glaucoma. Start with: eyecamp demo"""


def main() -> None:
    try:
        app(prog_name="eyecamp")
    except (EyecampError, OSError) as error:
        say(f"Error: {error}", aside=True)
        raise SystemExit(1) from None
