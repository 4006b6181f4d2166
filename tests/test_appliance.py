"""The installer's parts that need no booted machine."""

import json
import shutil
import subprocess

import pytest
from conftest import ROOT

SYSTEMD = ROOT / "systemd"
UNITS = sorted(
    p.name for p in (SYSTEMD / "root/etc/systemd/system").glob("eyecamp-*") if p.is_file()
)
SCRIPTS = [
    p
    for p in [*SYSTEMD.rglob("*"), ROOT / "device_tests/emulate"]
    if p.is_file() and p.read_bytes().startswith((b"#!", b"# shellcheck"))
]


def run(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    return subprocess.run(command, capture_output=True, text=True, **options)


def steps(script):
    """Run some of the installer's functions."""
    sources = "".join(f". {step}\n" for step in sorted(SYSTEMD.glob("steps/*.sh")))
    return run("bash", "-euc", sources + script)


@pytest.fixture
def root(tmp_path):
    """The files as they are installed, beside the system's own units."""
    root = shutil.copytree(SYSTEMD / "root", tmp_path / "root")
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    shutil.copytree("/lib/systemd/system", root / "usr/lib/systemd/system", symlinks=True)
    for program in ("opt/eyecamp/current/venv/bin/eyecamp", "bin/rm", "sbin/modprobe"):
        (root / program).parent.mkdir(parents=True)
        (root / program).touch(0o755)
    return root


def verify(root):
    done = run(
        "systemd-analyze", "verify", "--recursive-errors=no", "--man=no", f"--root={root}", *UNITS
    )
    return done.returncode, done.stderr


def test_the_units_verify_and_a_misspelt_key_would_not(root):
    assert verify(root) == (0, "")
    with (root / "etc/systemd/system/eyecamp-sync.service").open("a") as unit:
        unit.write("ProtectSistem=yes\n")
    assert verify(root)[0]


@pytest.mark.parametrize("unit", [unit for unit in UNITS if unit.endswith(".service")])
def test_each_service_is_hardened(unit, root):
    done = run(
        "systemd-analyze", "security", "--offline=true", "--threshold=30", f"--root={root}", unit
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_scripts_pass_shellcheck():
    done = run("shellcheck", *SCRIPTS)
    assert (done.returncode, done.stdout, len(SCRIPTS) > 8) == (0, "", True)


def test_the_vault_opens_with_either_secret_and_is_never_made_over_a_file(tmp_path):
    vault = tmp_path / "vault"
    run("cryptsetup", "--version")
    make = f"passphrase='seven green kites'; format_vault {vault} 32M AAAA-BBBB"
    assert steps(make).returncode == 0

    def opens(secret):
        command = ("cryptsetup", "open", "--test-passphrase", "--key-file=-", vault)
        return run(*command, input=secret).returncode == 0

    assert [opens(s) for s in ("seven green kites", "AAAABBBB", "seven")] == [True, True, False]
    header = json.loads(run("cryptsetup", "luksDump", "--dump-json-metadata", vault).stdout)
    assert [slot["kdf"]["type"] for slot in header["keyslots"].values()] == ["argon2id", "pbkdf2"]
    before = vault.read_bytes()
    assert "there already" in steps(make).stderr
    assert "not empty" in steps(f"require_empty {tmp_path}").stderr
    assert vault.read_bytes() == before


@pytest.mark.parametrize(
    ("typed", "taken"),
    [
        ("seven green kites", True),
        ("short", False),
        ("seven green kites ", False),
        ("", False),
        ("sieben grüne Drachen", False),
    ],
)
def test_a_passphrase_must_be_long_and_easy_to_type_again(typed, taken):
    assert (steps(f"ask_new_passphrase <<<'{typed}'").returncode == 0) == taken
