"""The `earspan` command, which leaves its peak memory: `python -m contenders.command FILE ARGS`."""

import runpy
import sys
from pathlib import Path

from contenders.memory import peak_megabytes

if __name__ == "__main__":
    file = Path(sys.argv.pop(1))
    try:
        runpy.run_module("earspan", run_name="__main__")
    finally:
        file.write_text(str(peak_megabytes()))
