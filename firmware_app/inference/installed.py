"""Which bundle a home uses: the built-in one, or the latest of its updates."""

from contextlib import suppress
from pathlib import Path

import msgspec

from firmware_app.domain.errors import ModelError
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.manifest import SHIPPED
from firmware_app.private_files import write_durably

FOLDER = "models"
_FILE = "installed.json"


class Installed(msgspec.Struct, frozen=True):
    updates: tuple[str, ...] = ()
    """Bundle versions, each a folder. The last is in use."""
    newest: int = 0
    """The highest update number yet installed, so that one that was rolled back stays away."""
    trusted: tuple[str, ...] = ()
    """Public keys."""


def installed_in(home: Path) -> Installed:
    path = home / FOLDER / _FILE
    try:
        return msgspec.json.decode(path.read_bytes() if path.exists() else b"{}", type=Installed)
    except msgspec.MsgspecError as error:
        raise ModelError(f"{path} is damaged. Delete it to use the built-in models.") from error


def save_installed(home: Path, installed: Installed) -> None:
    write_durably(home / FOLDER / _FILE, msgspec.json.encode(installed))


def waiting(home: Path) -> Path:
    """Where a sync leaves an update."""
    return home / FOLDER / "waiting"


def runtime_in(home: Path) -> Runtime:
    """A file of its own, since it suits the processor and a backup must not carry it."""
    with suppress(FileNotFoundError, ValueError):
        return Runtime((home / FOLDER / "runtime").read_text().strip())
    return Runtime.ONNX


def save_runtime(home: Path, runtime: Runtime) -> None:
    write_durably(home / FOLDER / "runtime", runtime.value.encode())


def bundle_folder(home: Path) -> Path:
    updates = installed_in(home).updates
    return home / FOLDER / updates[-1] if updates else SHIPPED
