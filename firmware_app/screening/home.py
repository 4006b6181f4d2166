"""Where this device keeps its records, its policy and its reports."""

import os
from collections.abc import Iterator
from datetime import date, datetime
from functools import lru_cache
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from firmware_app.inference.installed import bundle_folder
from firmware_app.inference.manifest import read_manifest
from firmware_app.records.store import open_store
from firmware_app.records.visits import VisitRecord
from firmware_app.referral.policy import Policy, load_policy

POLICY = "policy.toml"


def home_folder() -> Path:
    return Path(os.environ.get("EYECAMP_HOME") or user_data_path("eyecamp")).expanduser()


def clock_date() -> date:
    """What the device believes. A camp goes by the date that its operator confirms."""
    return datetime.now().astimezone().date()


def policy_in(home: Path) -> Policy:
    own = home / POLICY
    status = own.stat() if own.exists() else None
    written = status and (status.st_ino, status.st_ctime_ns, status.st_size)
    return _policy(own if os.path.lexists(own) else None, written, bundle_folder(home))


@lru_cache(maxsize=2)
def _policy(own: Path | None, _written: object, bundle: Path) -> Policy:
    return load_policy(own, read_manifest(bundle).version if own else "")


def reports_folder(home: Path) -> Path:
    home.mkdir(0o700, parents=True, exist_ok=True)
    (home / "reports").mkdir(0o700, exist_ok=True)
    return home / "reports"


def unused_path(folder: Path, stem: str, ending: str) -> Path:
    """Numbered, since the clock may be wrong."""
    paths = (folder / f"{stem}-{number}{ending}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def stored_visits(home: Path) -> Iterator[VisitRecord]:
    with open_store(home) as store:
        yield from store.visits.all()
