"""From a file's bytes to its pages: identify, run the reader chain, audit, OCR, lay out."""

import os

# ONNX Runtime reports to Microsoft unless this is set before it loads, and OCR and markitdown both load it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
