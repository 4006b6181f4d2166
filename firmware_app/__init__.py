"""Everything that runs on the screening device."""

import os

# onnxruntime writes a device id and an event database unless this is set before its import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
