"""Options that several commands share."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON, one result a line.")]
Overlays = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Save pictures of the outlines, lesions and Hb map here."),
]
Published = Annotated[
    bool,
    typer.Option(
        "--published", help="Also run the published microaneurysm and exudate methods (slower)."
    ),
]


class Runtime(str, Enum):
    ONNX = "onnx"
