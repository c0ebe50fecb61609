"""Thread pools of numeric libraries."""

import os


def use_one_thread() -> None:
    """Call before numpy loads. There is a process on each core, so the libraries' own pools would only spin."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "VECLIB_MAXIMUM_THREADS"):
        os.environ[name] = "1"
