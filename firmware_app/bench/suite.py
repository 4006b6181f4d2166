"""The whole bench, in order."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL import Image, ImageOps

from firmware_app.bench import baselines, pictures
from firmware_app.bench.camp_day import ui_rows
from firmware_app.bench.runtimes import choose_runtime
from firmware_app.bench.scale import scale_rows
from firmware_app.bench.stages import stage_rows
from firmware_app.bench.timing import Row, command_cost, cost_of
from firmware_app.inference.installed import FOLDER
from firmware_app.screening.examine import examiner_in


@dataclass(frozen=True)
class Sizes:
    megapixels: tuple[float, ...] = (0.3, 2, 10, 50)
    usual_megapixels: float = 10
    folder: int = 40
    people: int = 10
    visits: int = 200


def bench(home: Path, own: list[Path], sizes: Sizes) -> Iterator[Row]:
    sources = pictures.sources(own)
    yield from choose_runtime(home)
    healthy = pictures.sources([])["sparse"]  # so that nobody needs a retake
    usual = pictures.jpeg([*sources.values()][-1], sizes.usual_megapixels)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        shutil.copytree(home / FOLDER, (twin := work / "home") / FOLDER)
        yield from _sizes(home, twin, sources, sizes)
        yield from stage_rows(usual, examiner_in(home).bundle)
        yield from _commands(twin, usual)
        yield from _folder(twin, usual, sizes.folder)
        eyes = [
            pictures.jpeg(eye, sizes.usual_megapixels)
            for eye in (ImageOps.mirror(healthy), healthy)
        ]
        yield from ui_rows(twin, work, eyes, sizes.people)
        yield from scale_rows(work, sizes.visits)
    yield baselines.paper_unet().row("baseline", "the disc paper's float U-Net")


def _sizes(home: Path, twin: Path, sources: dict[str, Image.Image], sizes: Sizes) -> Iterator[Row]:
    examiner, file = examiner_in(home), twin.with_name("photograph.jpg")
    for name, source in sources.items():
        for megapixels in sizes.megapixels:
            file.write_bytes(content := pictures.jpeg(source, megapixels))
            what, decode = f"{megapixels:g} megapixels, {name}", baselines.plain_decode(content)
            analysis = cost_of(partial(examiner.examine, str(file)))
            ratio = f"{analysis.processor_ms / decode.processor_ms:.1f} plain decodes"
            yield decode.row("baseline", f"plain decode, {what}")
            yield analysis.row("analysis", what, ratio)
            yield command_cost(twin, ["analyse", file]).row("command", f"analyse, {what}")


def _commands(home: Path, content: bytes) -> Iterator[Row]:
    (file := home.with_name("photograph.jpg")).write_bytes(content)
    screen = ["screen", "--patient", "007", "--right", file, "--left-missing", "absent"]
    yield command_cost(home, screen).row("command", "screen")
    for name in ("--help", "records"):
        yield command_cost(home, [name]).row("command", name)


def _folder(home: Path, content: bytes, count: int) -> Iterator[Row]:
    """Links, so that a thousand need no room."""
    (folder := home.with_name("folder")).mkdir()
    (folder / "0.jpg").write_bytes(content)
    for number in range(1, count):
        os.link(folder / "0.jpg", folder / f"{number}.jpg")
    one, two = (command_cost(home, ["analyse", folder], 1, cores) for cores in (1, 2))
    yield one.row("folder", f"{count} photographs, one core")
    yield two.row(
        "folder",
        f"{count} photographs, two cores",
        f"{one.wall_ms / two.wall_ms:.2f} times the rate",
    )
