"""Pincers beside its peers. Run `python -m benchmarks`."""

import os

# The OCR baselines load onnxruntime themselves, and it would report to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
