import tempfile
from pathlib import Path

from firmware_app import sample
from firmware_app.cli.options import Json
from firmware_app.cli.screen import show_visit
from firmware_app.domain.findings import Eye
from firmware_app.domain.labels import Label
from firmware_app.domain.visit import EyeHistory, History, NoPhotograph
from firmware_app.reports.summaries import NOT_APPROVED
from firmware_app.terminal import say


def demo(as_json: Json = False) -> None:
    """Screen the bundled sample in a throwaway store."""
    from firmware_app.screening.examine import examiner_in
    from firmware_app.screening.visits import Arrival, screen

    arrival = Arrival(
        Label("DEMO"),
        {Eye.LEFT: [str(sample.PHOTOGRAPH)]},
        history=History(right=EyeHistory(NoPhotograph.ABSENT)),
    )
    say(sample.CREDIT, aside=as_json)
    say(
        "It is the only one, so the demo's patient has the right eye marked absent.\n",
        aside=as_json,
    )
    with tempfile.TemporaryDirectory() as home:
        show_visit(screen(Path(home), examiner_in(Path(home)), arrival), as_json)
    say(f"\nNothing was kept. {NOT_APPROVED}", aside=as_json)
