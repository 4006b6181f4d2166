import sys
from typing import Annotated

import typer

from central_grading.commands.start import start
from firmware_app.terminal import say


def add_device(
    name: str,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Replace a known device's token.")
    ] = False,
) -> None:
    """Add a device, and print its token as the last line."""
    start()
    from central_grading.programme import accounts

    token = accounts.add_device(name, new_token)
    say("This token is shown only once. On the device: eyecamp enrol URL TOKEN")
    say(str(token))


def revoke_device(name: str) -> None:
    """Shut a device out. Its cases stay."""
    start()
    from central_grading.programme import accounts

    accounts.revoke_device(name)
    say(f"{name} can no longer sync.")


def add_user(
    name: str,
    manager: Annotated[bool, typer.Option("--manager", help="They see patients too.")] = False,
) -> None:
    """Add a grader or manager, or set their password and role afresh.

    The password is asked for, or read from standard input.
    """
    start()
    from central_grading.programme import accounts

    if sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    accounts.set_user(name, password, manager)
    say(f"{name} can sign in as a {'manager' if manager else 'grader'}.")


def remove_user(name: str) -> None:
    """Shut a grader or manager out. Their grades stay."""
    start()
    from central_grading.programme import accounts

    accounts.remove_user(name)
    say(f"{name} can no longer sign in.")
