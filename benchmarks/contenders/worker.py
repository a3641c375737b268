"""Measure one contender in this process: `python -m contenders.worker REQUEST RESULT`."""

import json
import pkgutil
import sys
import time
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from contenders.memory import peak_megabytes


def installed_version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return "(not installed, run from source)"


def measure(request: dict[str, Any]) -> dict[str, Any]:
    # A None entry makes the import fail, as if the package were not installed.
    sys.modules.update(dict.fromkeys(request["hidden_modules"]))  # type: ignore[arg-type]
    run = pkgutil.resolve_name(f"contenders.{request['loader']}")(**request["options"])
    run(request["warm_up"])
    outputs, laps, start = [], [], time.process_time()
    for item in request["inputs"]:
        began = time.perf_counter()
        outputs.append(run(item))
        laps.append((time.perf_counter() - began, peak_megabytes()))
    return {
        "cpu_seconds": time.process_time() - start,
        "peak_megabytes": peak_megabytes(),
        "versions": {library: installed_version(library) for library in request["libraries"]},
        "laps": laps,
        "outputs": outputs,
    }


if __name__ == "__main__":
    request_file, result_file = map(Path, sys.argv[1:])
    result_file.write_text(json.dumps(measure(json.loads(request_file.read_text()))))
