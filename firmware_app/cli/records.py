from datetime import datetime

from firmware_app.cli.options import Json
from firmware_app.terminal import say, say_json

_ROW = "{:<18}{:<10}{:<8}{:<16} {}"


def records(as_json: Json = False) -> None:
    """List the stored visits, oldest first."""
    from firmware_app.screening.home import home_folder, stored_visits

    shown = 0
    for shown, visit in enumerate(stored_visits(home_folder()), 1):
        if as_json:
            say_json(visit)
            continue
        if shown == 1:
            say(_ROW.format("When", "Decision", "Synced", "Patient", "Camp"))
        when = f"{visit.day} {datetime.fromisoformat(visit.at).astimezone():%H:%M}"
        synced = "yes" if visit.synced else "no"
        say(_ROW.format(when, visit.decision.value, synced, visit.patient or "", visit.camp))
    if not shown and not as_json:
        say("No visits yet. Add one with: eyecamp screen --patient ID --right PHOTO --left PHOTO")
