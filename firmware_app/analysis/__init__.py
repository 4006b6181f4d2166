"""From one photograph to its findings: a file per stage, and no I/O."""
