"""Training of every shipped model. Never imported on the device."""

import firmware_app  # noqa: F401  (switches off onnxruntime's telemetry)
