"""What the companion commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from firmware_app.domain.companions import Companion
from firmware_app.domain.errors import InputError
from firmware_app.terminal import say

if TYPE_CHECKING:
    from firmware_app.records.store import Store
    from firmware_app.records.visits import VisitRecord


def group(name: str, about: str) -> typer.Typer:
    return typer.Typer(name=name, help=about, no_args_is_help=True, rich_markup_mode=None)


@contextmanager
def on_visit(name: str | None) -> Iterator["tuple[Store, VisitRecord] | None"]:
    """Without a name, no store is opened."""
    if name is None:
        yield None
        return
    from firmware_app.records.store import open_store
    from firmware_app.screening.desk import visit_named
    from firmware_app.screening.home import home_folder

    with open_store(home_folder()) as store:
        yield store, visit_named(store, name)


def keep(place: "tuple[Store, VisitRecord] | None", companion: Companion) -> None:
    if place:
        from firmware_app.screening.companions import record
        from firmware_app.screening.home import clock_date

        if companion.eye is None:
            raise InputError("Say which eye it is, with --eye.")
        say(record(*place, companion, clock_date()), aside=True)
