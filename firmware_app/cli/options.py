"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from firmware_app.domain.findings import Eye
from firmware_app.domain.runtimes import Runtime

Json = Annotated[bool, typer.Option("--json", help="Print JSON, one result a line.")]
Overlays = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Save pictures of the outlines, lesions and Hb map here."),
]
Labels = Annotated[
    Path, typer.Argument(metavar="LABELS", help="A CSV or xlsx table of photographs and labels.")
]
Split = Annotated[str | None, typer.Option(metavar="S", help="Only rows of this split.")]
Photos = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where the photographs are, if not beside the table."),
]
Published = Annotated[
    bool,
    typer.Option(
        "--published", help="Also run the published microaneurysm and exudate methods (slower)."
    ),
]
Visit = Annotated[
    str | None,
    typer.Option(metavar="ID", help="Store it on this visit, or on this patient's latest."),
]
Side = Annotated[Eye | None, typer.Option("--eye", parser=Eye.parse, metavar="right|left")]
Activate = Annotated[bool, typer.Option("--activate", help="Use it from now on, and let it refer.")]
Seed = Annotated[int, typer.Option(min=0, help="For the random draws.")]
RunBy = Annotated[
    Runtime | None,
    typer.Option(case_sensitive=False, help="What runs the networks. By default, bench's choice."),
]
