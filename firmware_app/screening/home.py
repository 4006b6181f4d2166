"""Where this device keeps its records and its policy."""

import os
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_data_path

from firmware_app.records.store import VisitRecord, open_store
from firmware_app.referral.policy import Policy, load_policy


def home_folder() -> Path:
    return Path(os.environ.get("EYECAMP_HOME") or user_data_path("eyecamp")).expanduser()


def policy_in(home: Path) -> Policy:
    own = home / "policy.toml"
    return load_policy(own if os.path.lexists(own) else None)


def stored_visits(home: Path) -> Iterator[VisitRecord]:
    with open_store(home) as store:
        yield from store.visits()
