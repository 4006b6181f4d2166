"""Print a new recovery key or, with --use, make the one on standard input the backups'."""

import sys

from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.screening.home import home_folder
from firmware_app.upkeep.backup import use_key

if sys.argv[1:] == ["--use"]:
    use_key(home_folder(), RecoveryKey.parse(sys.stdin.read()))
else:
    print(RecoveryKey.new())
