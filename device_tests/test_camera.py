"""Point a live camera at an eye, or put in a card with fundus photographs on it."""

import time
from contextlib import closing

from firmware_app.cameras.folders import SETTLE_S
from firmware_app.domain.findings import Eye
from firmware_app.screening.camera_choice import open_camera
from firmware_app.screening.examine import Examined, examiner_in
from firmware_app.screening.home import home_folder
from firmware_app.screening.settings import settings_in

PATIENCE_S = 30


def test_the_camera_gives_a_gradable_photograph(home):
    settings, deadline = settings_in(home_folder()), time.monotonic() + PATIENCE_S
    with closing(open_camera(settings, home)) as camera:
        shots = [camera.capture(Eye.RIGHT) for _ in range(3 * settings.camera.is_live)]
        while not shots and time.monotonic() < deadline:
            shots = [file.path.read_bytes() for file in camera.ready()[-5:]]
            time.sleep(SETTLE_S)
        assert shots, camera.status
    results = [examiner_in(home).examine_content("", shot) for shot in shots]
    assert any(r.analysis.findings.quality.dr_gradable for r in results if isinstance(r, Examined))
