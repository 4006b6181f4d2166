"""From trained weights to the int8 bundle."""

import firmware_app  # noqa: F401  (switches off onnxruntime's telemetry)
