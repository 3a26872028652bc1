"""What an outside server must offer. It is checked when a collection opens, before anything is changed."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from ..errors import CbirError
from .session import Session

LEAST_POSTGRES = 14  # The first with SQL-standard function bodies, which the schema has.
LEAST_PGVECTOR = (0, 8)


def check_server(connect: Callable[[], AbstractContextManager[Session]]) -> None:
    with connect() as session:
        major = session.connection.info.server_version // 10_000
        if major < LEAST_POSTGRES:
            raise CbirError(
                f"CBIR_DATABASE_URL leads to Postgres {major}, and cbir needs {LEAST_POSTGRES} or later."
            )
        # A proxy greets its clients with a backend number of its own. Some proxies do no harm.
        if session.value("backend") != session.connection.info.backend_pid:
            with connect() as other:
                _check_sessions_last(session, other)
        version = session.value("pgvector_version")
    if version and tuple(map(int, version.split(".")[:2])) < LEAST_PGVECTOR:
        raise CbirError(
            f"The database has pgvector {version}, and cbir needs {'.'.join(map(str, LEAST_PGVECTOR))} or "
            "later. An administrator can install it, and run ALTER EXTENSION vector UPDATE."
        )


def _check_sessions_last(one: Session, other: Session) -> None:
    """Session locks and settings need each connection to keep one backend to itself."""
    first, second, others, third = (session.value("backend") for session in (one, one, other, one))
    if not first == second == third != others:
        raise CbirError(
            "CBIR_DATABASE_URL leads to a transaction pooler, which breaks the session locks that cbir needs. "
            "Connect to Postgres directly, or set the pooler to session mode."
        )
