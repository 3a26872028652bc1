"""Connections to the collection's database, embedded or outside."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psycopg
from pgvector.psycopg import register_vector
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from ..errors import BadInput, CbirError, DatabaseAway, not_text
from ..places import outside_database
from .embedded import EmbeddedServer
from .migrate import migrate, own_tables
from .requirements import check_server
from .session import IdsDumper, Row, Session

CONNECTIONS = 12  # The web app's threads, and a few to spare.
PATIENCE = 5  # Seconds to wait for a connection.

logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # It warns of each retry; we report the outcome.


class Database:
    def __init__(self, home: Path) -> None:
        self._url = _outside_url()
        self._server = None if self._url else EmbeddedServer(home)
        self._pool: ConnectionPool[psycopg.Connection[Row]] = ConnectionPool(
            self.conninfo,
            kwargs={"autocommit": True, "connect_timeout": PATIENCE},
            min_size=0,
            max_size=CONNECTIONS,
            open=False,
            configure=_prepare,
            check=self._check,
            timeout=PATIENCE,
            reconnect_timeout=1,
            num_workers=1,
        )
        try:
            if self._url:
                check_server(self._connect)
            with self.own_session() as session:
                migrate(session)
            self._pool.open()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._pool.close()
        if self._server:
            self._server.leave()

    @contextmanager
    def transaction(self, snapshot: bool = False) -> Iterator[Session]:
        """Commits at the end, unless there is an error. A `snapshot` sees the data as of its first query."""
        with _explained(), self._pool.connection() as connection:
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ if snapshot else None
            with connection.transaction():
                yield Session(connection)

    @contextmanager
    def own_session(self) -> Iterator[Session]:
        """A connection outside the pool, for what lasts as long as a connection does."""
        with self._connect() as session:
            session.run("prepare_session", tables=own_tables())
            yield session

    def select(self, statement: str) -> tuple[list[str], list[Row]]:
        """The columns and rows of a user's own query. It can change nothing."""
        with self.own_session() as session, session.connection.transaction(force_rollback=True):
            session.run("read_only")
            try:
                # Only one statement can be prepared, so no first one can end the transaction.
                cursor = session.connection.execute(statement.encode(), prepare=True)
            except UnicodeEncodeError as error:
                raise not_text(error) from error
            except psycopg.errors.ReadOnlySqlTransaction as error:
                raise BadInput(f"cbir runs only queries that read: {error}.") from error
            except (
                psycopg.ProgrammingError,
                psycopg.DataError,
                psycopg.InternalError,
                psycopg.NotSupportedError,
            ) as error:
                raise BadInput(f"Can't run that query: {str(error).splitlines()[0]}.") from error
            return [
                column.name for column in cursor.description or ()
            ], cursor.fetchall() if cursor.description else []

    @contextmanager
    def _connect(self) -> Iterator[Session]:
        with (
            _explained(),
            psycopg.connect(self.conninfo(), autocommit=True, connect_timeout=PATIENCE) as connection,
        ):
            yield Session(connection)

    def conninfo(self) -> str:
        return self._server.conninfo() if self._server else self._url

    def _check(self, connection: psycopg.Connection[Row]) -> None:
        try:
            ConnectionPool.check_connection(connection)
        except psycopg.OperationalError:
            self._pool.drain()  # The server went away, so the other idle connections are dead too.
            raise


def _outside_url() -> str:
    url = outside_database()
    try:
        conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # The parser's message would repeat the password.
        raise BadInput(
            "CBIR_DATABASE_URL is not of the form postgresql://USER:PASSWORD@HOST/DATABASE."
        ) from None
    return url


def _prepare(connection: psycopg.Connection[Row]) -> None:
    Session(connection).run("prepare_session", tables=own_tables())
    register_vector(connection)
    connection.adapters.register_dumper(np.ndarray, IdsDumper)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except psycopg.errors.DiskFull as error:
        raise DatabaseAway("The database's disk is full. Free some space; nothing stored is lost.") from error
    except psycopg.errors.ProgramLimitExceeded as error:
        raise CbirError(f"The database refused that as too large: {error}") from error
    except psycopg.OperationalError as error:
        raise DatabaseAway(f"The database is away: {' '.join(str(error).split())}") from error
