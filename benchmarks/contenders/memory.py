"""The peak of a process's resident memory."""

import resource
import sys
from pathlib import Path


def peak_megabytes(process: int | None = None) -> float | None:
    """By default, of this process. Only Linux tells that of another."""
    if sys.platform == "darwin":
        return None if process else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    # On Linux ru_maxrss starts at the parent's peak, whereas exec resets VmHWM.
    status = Path(f"/proc/{process or 'self'}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
