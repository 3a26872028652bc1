"""Where the embedded server keeps its files, and whom it runs as."""

import os
import pwd
import secrets
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import CbirError
from ..places import cache_folder, write_private

# Postgres refuses to run as root. It then runs under this account, and keeps here what that account
# can't reach elsewhere.
ACCOUNT = "cbir-db"
SYSTEM_FOLDER = Path("/var/lib/cbir")
RECORD = "database-is-at"  # In a home whose database is kept elsewhere.
OWNER = "home-is-at"  # Beside such a database.


@dataclass(frozen=True)
class Cluster:
    folder: Path  # Private to the account. Holds `data` and the log.
    programs: Path  # Where Postgres is installed.
    account: pwd.struct_passwd | None  # None to run as ourselves.

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def identity(self) -> dict[str, Any]:
        return _identity(self.account)

    def hand_over(self, path: Path) -> None:
        if self.account:
            os.chown(path, self.account.pw_uid, self.account.pw_gid)


def find_cluster(home: Path) -> Cluster:
    """The cluster of the collection in `home`. Its folder is made if this is a new collection."""
    folder, record = home / "database", home / RECORD
    if elsewhere := _read_path(record):
        folder = elsewhere
        if not folder.is_dir():
            raise CbirError(
                f"This collection's database is missing from {folder}. Put it back, or delete {record}."
            )
        _claim(folder, home)
    if os.geteuid() != 0:
        folder.mkdir(mode=0o700, exist_ok=True)
        return Cluster(folder, cache_folder(), None)

    if not SYSTEM_FOLDER.exists():
        SYSTEM_FOLDER.mkdir(parents=True, exist_ok=True)
        SYSTEM_FOLDER.chmod(0o711)
    if folder.exists():
        return Cluster(folder, SYSTEM_FOLDER, pwd.getpwuid(folder.stat().st_uid))
    account = _account()
    is_ours = home.stat().st_uid == 0 and all(path.suffix == ".lock" for path in home.iterdir())
    if is_ours and subprocess.run(["test", "-x", home.parent], **_identity(account)).returncode == 0:
        os.chown(home, account.pw_uid, account.pw_gid)  # It stays private, and root needs no permission.
    else:
        folder = SYSTEM_FOLDER / f"database-{secrets.token_hex(8)}"
    folder.mkdir(mode=0o700)
    cluster = Cluster(folder, SYSTEM_FOLDER, account)
    cluster.hand_over(folder)
    if folder.parent != home:
        _write_path(record, folder)
        _claim(folder, home)
    return cluster


def _claim(folder: Path, home: Path) -> None:
    """A home that was moved takes its database along. A copy would write to the original's, so it is refused."""
    owner = _read_path(folder / OWNER)
    if owner and _read_path(owner / RECORD) == folder and not owner.samefile(home):
        raise CbirError(
            f"{home} and {owner} are copies that name one database, {folder}. To copy a collection, use "
            f"`cbir backup` and `cbir restore`. To move it here, delete {owner / RECORD}."
        )
    if owner != home:
        _write_path(folder / OWNER, home)


def _read_path(file: Path) -> Path | None:
    return Path(os.fsdecode(file.read_bytes().rstrip(b"\n"))) if file.exists() else None


def _write_path(file: Path, path: Path) -> None:
    write_private(file, os.fsencode(path) + b"\n")


def _account() -> pwd.struct_passwd:
    """A system account for cbir alone, made on first use; or nobody, where accounts can't be made so."""
    with suppress(KeyError):
        return pwd.getpwnam(ACCOUNT)
    if useradd := shutil.which("useradd", path="/usr/sbin:/sbin:/usr/bin"):
        options = ["--system", "--no-create-home", "--home-dir", str(SYSTEM_FOLDER), "--shell", "/bin/false"]
        subprocess.run([useradd, *options, ACCOUNT], capture_output=True)
    with suppress(KeyError):
        return pwd.getpwnam(ACCOUNT)
    return pwd.getpwnam("nobody")


def _identity(account: pwd.struct_passwd | None) -> dict[str, Any]:
    """Arguments for `subprocess`. None of our environment goes along: it may hold the access token."""
    plain: dict[str, Any] = {
        "cwd": "/",
        "env": {"PATH": os.defpath, "LC_ALL": "C"},
        "stdin": subprocess.DEVNULL,
    }
    return plain | ({"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []} if account else {})
