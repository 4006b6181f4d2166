"""Run the UI on this terminal."""

import sys

from firmware_app.records.store import is_corruption
from firmware_app.screening.home import home_folder
from firmware_app.terminal import libraries_hushed
from firmware_app.tui.app import Eyecamp
from firmware_app.tui.pictures import image_widget


def run() -> None:
    image_widget()
    usual = sys.stderr
    with libraries_hushed() as screen:
        sys.stderr = sys.__stderr__ = screen  # type: ignore[misc, assignment]  # where Textual draws
        try:
            (app := Eyecamp(home_folder())).run(mouse=False)
            if is_corruption(app.crash):
                (app := Eyecamp(home_folder(), "The database is damaged.")).run(mouse=False)
        finally:
            sys.stderr = sys.__stderr__ = usual  # type: ignore[misc, assignment]
    raise SystemExit(app.return_code)
