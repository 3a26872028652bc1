#!/usr/bin/env python3
"""Set cbir up in .venv if need be, and run it. This needs nothing but Python.

python3 run.py serve FOLDER     or any other cbir command
python3 run.py test             the tests; further arguments go to pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / "bin/python")
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]


def install(project: str) -> None:
    """Install at the locked versions, unless that is done already."""
    lock = ROOT / "requirements.lock"
    wanted = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT) + project.encode()
    stamp = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists() and Path(PYTHON).exists():
        return
    print(f"Installing cbir and its libraries in {VENV}", file=sys.stderr)
    pip = [PYTHON, "-m", "pip", "install", "--constraint", lock.name, "--editable", project]
    for step in [sys.executable, "-m", "venv", str(VENV)], pip:
        if subprocess.run(step, cwd=ROOT, stdout=sys.stderr).returncode:
            sys.exit("Setting up failed. The lines above say why.")
    stamp.touch()


def main(arguments: "list[str]") -> None:
    if sys.platform == "win32":
        sys.exit("cbir runs on Linux and macOS. On Windows, use it inside WSL (wsl --install) or Docker.")
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("cbir needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install(".[dev]")
        if not any(map(shutil.which, BROWSERS)):
            subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"])
        if shutil.which("npm") and not (ROOT / "node_modules").exists():  # For the accessibility checks.
            subprocess.run(["npm", "ci", "--silent"], cwd=ROOT)
        os.chdir(ROOT)
        os.execv(PYTHON, [PYTHON, "-m", "pytest", *arguments[1:]])
    install(".")
    os.execv(PYTHON, [PYTHON, "-P", "-m", "cbir", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
