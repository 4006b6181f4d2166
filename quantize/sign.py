"""Sign the finished bundle as a model update: `python -m quantize.sign KEY FILE`."""

import argparse
import time
from pathlib import Path

from nacl.signing import SigningKey

from firmware_app.domain import updates
from firmware_app.domain.errors import EyecampError
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.manifest import MANIFEST, SHIPPED, read_manifest
from firmware_app.private_files import write_durably
from firmware_app.upkeep.self_test import self_test


def sign(folder: Path, key: SigningKey, number: int) -> bytes:
    names = (MANIFEST, *read_manifest(folder).sha256)
    files = {name: (folder / name).read_bytes() for name in names}
    return updates.signed(updates.Update(number, files), key)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m quantize.sign", description=__doc__)
    parser.add_argument("key", type=Path, help="the publisher's secret key; made if it is new")
    parser.add_argument("file", type=Path, help=f"gets the ending {updates.ENDING}")
    options = parser.parse_args()
    target = options.file.with_suffix(updates.ENDING)
    try:
        for runtime in Runtime:
            self_test(SHIPPED, runtime)
        if not options.key.exists():
            write_durably(options.key, bytes(SigningKey.generate()))
        key = SigningKey(options.key.read_bytes())
        target.write_bytes(sign(SHIPPED, key, int(time.time())))
    except (EyecampError, OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
    print(f"Saved as {target}. Devices must trust this key:")
    print(updates.key_text(bytes(key.verify_key)))


if __name__ == "__main__":
    main()
