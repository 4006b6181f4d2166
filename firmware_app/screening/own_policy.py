"""Change values in this device's policy file, keeping its other lines and a copy."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from firmware_app.private_files import flush_folder, write_privately
from firmware_app.screening.home import POLICY, unused_path


def change_policy(home: Path, changes: Mapping[str, Mapping[str, object]]) -> Path | None:
    """Return where the earlier file was kept, if there was one."""
    own, kept = (home / POLICY).resolve(), None
    settings = tomlkit.parse(own.read_text(encoding="utf-8-sig") if own.exists() else "")
    _merge(settings, {"name": settings.get("name", "own"), **changes})
    home.mkdir(0o700, parents=True, exist_ok=True)
    if own.exists():
        kept = unused_path(home, "policy-before", ".toml")
        write_privately(kept, own.read_bytes())
    write_privately(own, tomlkit.dumps(settings).encode())
    flush_folder(own.parent)
    return kept


def _merge(table: Any, changes: Mapping[str, object]) -> None:
    for key, value in changes.items():
        if isinstance(value, Mapping) and key in table:
            _merge(table[key], value)
        else:
            table[key] = value
