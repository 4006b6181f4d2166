"""Each command sets Django up when it runs, so that help needs no home."""

import typer

from central_grading.commands import accounts, files, serve
from firmware_app.domain.errors import EyecampError
from firmware_app.terminal import say

app = typer.Typer(
    help="The grading centre that eyecamp's devices sync to.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    serve.serve,
    accounts.add_device,
    accounts.revoke_device,
    accounts.add_user,
    accounts.remove_user,
    files.cases,
    files.usb,
    files.offer_models,
    files.export,
    files.pacs,
):
    app.command()(command)


def run() -> None:
    from django.db import Error

    try:
        app(prog_name="eyecamp-central")
    except (EyecampError, OSError, Error) as error:
        say(f"Error: {'The database failed: ' * isinstance(error, Error)}{error}", aside=True)
        raise SystemExit(1) from None
