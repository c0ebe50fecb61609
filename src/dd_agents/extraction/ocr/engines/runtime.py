"""Run ONNX graphs: on one thread, since every core has a worker of its own, and with no telemetry."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Session:
    """One graph, loaded and ready to run."""

    def __init__(self, model: bytes | Path, keeps_memory: bool = True) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3  # errors only
        options.enable_mem_pattern = False  # it keeps a plan for each input size, and no two lines are alike
        options.enable_cpu_mem_arena = keeps_memory
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        return list(self._session.run(None, inputs))

    def metadata(self, key: str) -> str:
        return str(self._session.get_modelmeta().custom_metadata_map[key])


def as_three_channels(grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    """An image as PP-OCR's models take it, from -1 to 1."""
    return np.repeat((grey.astype(np.float32) / np.float32(255 / 2) - 1)[None, None], 3, axis=1)
