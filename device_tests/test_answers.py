"""This processor decides as any other does. These need no hardware, and run under emulation."""

import json

import pytest
from PIL import ImageFilter

from firmware_app.bench.pictures import jpeg
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.installed import bundle_folder
from firmware_app.screening.examine import examiner_in
from firmware_app.screening.home import home_folder
from firmware_app.upkeep.self_test import self_test

pytestmark = pytest.mark.parametrize("runtime", [each.value for each in Runtime])
PICTURES = {
    "healthy": ("routine", lambda sources: sources["sparse"]),
    "diseased": ("refer", lambda sources: sources["lesions"]),
    "dark": ("retake", lambda sources: sources["sparse"].point(lambda level: level // 30)),
    "blurred": ("retake", lambda sources: sources["sparse"].filter(ImageFilter.BoxBlur(20))),
}


def test_known_answers(runtime):
    self_test(bundle_folder(home_folder()), Runtime(runtime))


@pytest.mark.parametrize("name", PICTURES)
def test_decision(name, runtime, sources, home):
    expected, picture = PICTURES[name]
    examiner = examiner_in(home, runtime=Runtime(runtime))
    result = examiner.examine_content(name, jpeg(picture(sources), 1))
    assert result.decision.outcome.value == expected


def test_reference_decisions(runtime, home, pytestconfig):
    if not (reference := pytestconfig.getoption("reference")):
        pytest.skip("needs --reference")
    lines = [json.loads(line) for line in reference.read_text().splitlines()]
    examiner = examiner_in(home, runtime=Runtime(runtime))
    here = [examiner.examine(line["file"]).decision.outcome.value for line in lines]
    assert here == [line["decision"] for line in lines] != []
