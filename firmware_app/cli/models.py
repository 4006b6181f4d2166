"""Model updates."""

from pathlib import Path
from typing import Annotated

import typer

from firmware_app.terminal import say

app = typer.Typer(name="models")


@app.callback(invoke_without_command=True)
def _models(context: typer.Context) -> None:
    """Show, update or roll back the models."""
    if context.invoked_subcommand is None:
        from firmware_app.screening.home import home_folder
        from firmware_app.upkeep import updates

        say("\n".join(updates.status(home_folder())))


@app.command()
def trust(
    key: Annotated[str, typer.Argument(help="The publisher's public key.")],
    revoke: Annotated[bool, typer.Option("--revoke", help="Trust it no longer.")] = False,
) -> None:
    """Accept this publisher's updates."""
    from firmware_app.screening.home import home_folder
    from firmware_app.upkeep import updates

    say(updates.trust(home_folder(), key, not revoke))


@app.command()
def install(
    file: Annotated[
        Path | None, typer.Argument(help="By default, the update that a sync brought.")
    ] = None,
) -> None:
    """Check an update's signature, test it, and use it."""
    from firmware_app.screening.home import home_folder
    from firmware_app.upkeep import updates

    home = home_folder()
    say(
        updates.install(home, file) if file else updates.install_waiting(home) or "None is waiting."
    )


@app.command()
def rollback() -> None:
    """Go back to the models before the last update."""
    from firmware_app.screening.home import home_folder
    from firmware_app.upkeep import updates

    say(updates.roll_back(home_folder()))
