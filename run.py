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
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / "bin/python")
VERSION = (
    (ROOT / ".python-version").read_text().strip()
)  # The newest that all of cbir's libraries are built for.
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]


# Run with py-rattler, which cbir uses to install Postgres too. Its arguments are a package and a folder.
CONDA_INSTALL = """
import asyncio, sys, rattler
records = asyncio.run(rattler.solve(["conda-forge"], [sys.argv[1]], virtual_packages=rattler.VirtualPackage.detect()))
asyncio.run(rattler.install(records, sys.argv[2], show_progress=True))
"""


def step(*command: object) -> None:
    if subprocess.run(list(map(str, command)), cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("Setting up failed. The lines above say why.")


def interpreter() -> str:
    """A Python of the version that cbir needs: this one, one on the PATH, or else conda-forge's."""
    if sys.version.startswith(f"{VERSION}."):
        return sys.executable
    found = shutil.which(f"python{VERSION}")
    # A version manager's stand-in may be on the PATH without the Python that it stands for.
    if found and not subprocess.run([found, "-c", ""], cwd=ROOT, capture_output=True).returncode:
        return found
    print(f"Installing Python {VERSION} from conda-forge in {ROOT / '.python'}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        step(sys.executable, "-m", "venv", scratch)
        step(f"{scratch}/bin/pip", "install", "--quiet", "--constraint", "requirements.lock", "py-rattler")
        step(
            f"{scratch}/bin/python",
            "-c",
            CONDA_INSTALL,
            f"python {VERSION}.* *_cp{VERSION.replace('.', '')}",
            ROOT / ".python",
        )
    return str(ROOT / ".python/bin/python")


def install(project: str) -> None:
    """Install at the locked versions, unless that is done already."""
    lock = ROOT / "requirements.lock"
    wanted = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT) + project.encode()
    stamp = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists() and Path(PYTHON).exists():
        return
    print(f"Installing cbir and its libraries in {VENV}", file=sys.stderr)
    if not (Path(PYTHON).exists() and (VENV / f"lib/python{VERSION}/site-packages/pip").exists()):
        step(interpreter(), "-m", "venv", "--clear", VENV)
    step(PYTHON, "-m", "pip", "install", "--constraint", lock.name, "--editable", project)
    stamp.touch()


def main(arguments: list[str]) -> None:
    if sys.platform == "win32":
        sys.exit("cbir runs on Linux and macOS. On Windows, use it inside WSL (wsl --install) or Docker.")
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
