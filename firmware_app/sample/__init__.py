"""The demo's photograph."""

from pathlib import Path

PHOTOGRAPH = Path(__file__).with_name("retina.jpg")
CREDIT = "Sample photograph: a healthy left eye, by Mikael Häggström (2014), CC0."
