"""Install Postgres and pgvector from conda-forge, once."""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..errors import CbirError
from ..places import cache_folder, locked

PACKAGES = ["postgresql 18.*", "pgvector >=0.8.1"]


def postgres_programs(folder: Path) -> Path:
    """The folder with `postgres` and `initdb`, installed under `folder` if need be."""
    prefix = folder / "postgres-18"
    complete = prefix / "complete"
    if not complete.exists():
        with locked(folder / "postgres-18.lock"):
            if not complete.exists():
                print("Installing Postgres and pgvector from conda-forge (42 MB, once)", file=sys.stderr)
                mask = os.umask(0o022)  # Under root, another account has to run these programs.
                try:
                    # The caller may be in an event loop, as notebooks are.
                    with ThreadPoolExecutor(1) as thread:
                        thread.submit(asyncio.run, install(PACKAGES, prefix)).result()
                except Exception as error:  # Rattler's errors share no base class.
                    raise CbirError(
                        f"Can't install Postgres: {error}\n"
                        "Try again when online, or set CBIR_DATABASE_URL to a server that has pgvector."
                    ) from error
                finally:
                    os.umask(mask)
                complete.touch()
    return prefix / "bin"


async def install(packages: list[str], prefix: Path) -> None:
    import rattler

    downloads = cache_folder() / "conda"
    gateway = rattler.Gateway(downloads / "index", show_progress=True)
    records = await rattler.solve(
        ["conda-forge"], packages, gateway, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, downloads / "packages", show_progress=True)
