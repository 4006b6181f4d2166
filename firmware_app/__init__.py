"""Everything that runs on the screening device."""

import os
import warnings

# onnxruntime writes a device id and an event database unless this is set before its import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# JetPack 6 has only that Python, and the warning would be drawn over the UI.
warnings.filterwarnings("ignore", "ai-edge-litert support for Python 3.10", FutureWarning)
