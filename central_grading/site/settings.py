"""This centre's settings, from its home and the environment."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url
from django.conf import settings
from platformdirs import user_data_path

from central_grading.site import apps_settings
from firmware_app.domain.errors import InputError

_PREFIX = "EYECAMP_CENTRAL_"


def home() -> Path:
    return Path(_given("HOME") or user_data_path("eyecamp-central")).expanduser().absolute()


def configure() -> None:
    os.umask(0o077)
    home().mkdir(parents=True, exist_ok=True)
    secret, public = _secret(), urlsplit(_given("URL"))
    if public.geturl() and not (public.scheme == "https" and public.hostname):
        raise InputError(f"{_PREFIX}URL must be like https://grading.example.org")
    secure = bool(public.hostname)
    settings.configure(
        **{name: value for name, value in vars(apps_settings).items() if name.isupper()}
        | {
            "SECRET_KEY": hashlib.sha256(b"django" + secret).hexdigest(),
            "CENTRE_KEY": hashlib.sha256(b"sealing" + secret).digest(),
            "ROUTINE_SHARE": _share(_given("SAMPLE_PERCENT") or "10"),
            "DATABASES": {"default": _database(_given("DATABASE"))},
            "STORAGES": {"default": _storage(_given("STORAGE"))},
            "ALLOWED_HOSTS": ["localhost", "127.0.0.1", "[::1]", *[public.hostname] * secure],
            "CSRF_TRUSTED_ORIGINS": [f"https://{public.netloc}"] * secure,
            "SESSION_COOKIE_SECURE": secure,
            "CSRF_COOKIE_SECURE": secure,
        }
    )


def _given(name: str) -> str:
    return os.environ.get(_PREFIX + name, "").strip()


def _secret() -> bytes:
    path = home() / "secret"
    if not path.exists():
        with tempfile.NamedTemporaryFile(dir=home()) as file, suppress(FileExistsError):
            file.write(secrets.token_hex(32).encode())
            file.flush()
            os.fsync(file.fileno())
            os.link(file.name, path)
    if len(secret := path.read_bytes().strip()) < 64:
        raise InputError(f"{path} is damaged. Put it back from a backup.")
    return secret


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (percent := float(text.rstrip("% ").replace(",", "."))) <= 100:
            return percent / 100
    raise InputError(f"{_PREFIX}SAMPLE_PERCENT must be a number from 0 to 100.")


def _database(url: str) -> dict[str, Any]:
    kept = {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}
    if not url:
        pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
        return kept | {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": home() / "centre.db",
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": pragmas},
        }
    with suppress(ValueError):
        if url.startswith(("postgres://", "postgresql://")):
            return dict(dj_database_url.parse(url)) | kept
    raise InputError(f"{_PREFIX}DATABASE must be like postgresql://USER:PASSWORD@HOST/NAME")


def _storage(text: str) -> dict[str, Any]:
    if not text:
        options = {"location": home() / "photographs", "allow_overwrite": True}
        return {"BACKEND": "central_grading.site.storage.DurableFolder", "OPTIONS": options}
    url = urlsplit(text)
    bucket, _, folder = (url.netloc + url.path if url.scheme == "s3" else url.path[1:]).partition(
        "/"
    )
    if url.scheme not in ("s3", "http", "https") or not bucket:
        raise InputError(
            f"{_PREFIX}STORAGE must be like s3://BUCKET or https://KEY:SECRET@HOST/BUCKET"
        )
    s3 = {"bucket_name": bucket, "location": folder}
    if url.scheme != "s3":
        s3["endpoint_url"] = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
    if url.username and url.password:
        s3 |= {"access_key": unquote(url.username), "secret_key": unquote(url.password)}
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": s3}
