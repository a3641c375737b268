"""Sets up `.venv` in the checkout, and runs something in it. Needs nothing but Python 3.14.

python scripts/run.py demo         or any other `earspan` command
python scripts/run.py test [ARGS]  the tests; ARGS go to pytest
python scripts/run.py example NAME a program in examples/, such as anticipate
python scripts/run.py lint         ruff, mypy and import-linter
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
VERSION = (ROOT / ".python-version").read_text().strip()
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PIP = [BIN / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
CPU_TORCH = "torch==2.16.0+cpu"
LINTERS = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
PARALLEL = ["--numprocesses", "2", "--dist", "loadgroup"]
EXTRAS = {"test": "dev", "lint": "dev", "eval": "eval", "path": "eval"}
EXTRAS |= dict.fromkeys(("train", "corpus", "example"), "train")


def interpreter() -> str:
    """Not a newer one, for which some libraries have no build yet."""
    if sys.version.startswith(f"{VERSION}."):
        return sys.executable
    if not (found := shutil.which(f"python{VERSION}")):
        sys.exit(f"Earspan needs Python {VERSION}; install it, and run this script with it.")
    return found


def set_up(extra: str) -> None:
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:12]
    stamp = VENV / f"ready-{VERSION}-{extra or 'base'}-{digest}"
    if stamp.exists():
        return
    print(f"Installing into {VENV}; this takes a minute or two.", file=sys.stderr)
    if not any(VENV.glob(f"ready-{VERSION}-*")):
        ours_for_another_python = ["--clear"] * any(VENV.glob("ready-*"))
        subprocess.run([interpreter(), "-m", "venv", *ours_for_another_python, VENV], check=True)
    if extra in ("dev", "train") and sys.platform == "linux":
        # On Linux, plain torch brings gigabytes of CUDA.
        for index in ([], ["--extra-index-url", "https://download.pytorch.org/whl/cpu"]):
            if not subprocess.run(
                [*PIP, "--retries", "1", CPU_TORCH, *index], capture_output=True
            ).returncode:
                break
    wanted = f".[{extra}]" if extra else "."
    # Python compiles what it imports, which is a small part of what is installed.
    subprocess.run([*PIP, "--no-compile", "--editable", wanted], cwd=ROOT, check=True)
    stamp.touch()


def main(arguments: list[str]) -> int:
    task = arguments[0] if arguments else ""
    speaks = (
        re.search(r"--speak|--voice|(-o|--output)[ =]\S+\.wav", " ".join(arguments)) is not None
    )
    set_up(EXTRAS.get(task, "speak" * speaks))
    if task == "test":
        return subprocess.run([BIN / "pytest", *PARALLEL, *arguments[1:]], cwd=ROOT).returncode
    if task == "lint":
        return max(
            subprocess.run([BIN / tool, *rest], cwd=ROOT).returncode for tool, *rest in LINTERS
        )
    if task == "example":
        examples = {file.stem: file for file in sorted(ROOT.glob("examples/*.py"))}
        if not (file := examples.get(Path(" ".join(arguments[1:2])).stem)):
            sys.exit(f"Name one of the examples: {', '.join(examples)}.")
        return subprocess.run([BIN / "python", file, *arguments[2:]]).returncode
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is earspan's to handle
    return subprocess.run([BIN / "earspan", *arguments]).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit(f"The set-up failed, as shown above; mend that, delete {VENV} and try again.")
