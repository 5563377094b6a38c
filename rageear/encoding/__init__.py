"""Turn text into vectors with a sentence-transformers model."""

import os

# Both libraries report their use to their makers unless told not to before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
