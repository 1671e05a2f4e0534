"""A real database of each dialect that the tests run SQL in."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

DIALECTS = ["sqlite", "duckdb", "postgres"]


def _postgres_programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        (pytest.fail if os.environ.get("RULEMINE_REQUIRE_TOOLS") else pytest.skip)("PostgreSQL is not installed")
    return found[-1].resolve().parent


@pytest.fixture(scope="session")
def postgres_socket():
    """A server of its own, which listens on a socket in its folder and on no port."""
    programs = _postgres_programs()
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        call("initdb", "--username=tests", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        call("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", f"-h '' -k {folder} -F")
        yield folder
        call("pg_ctl", "stop", "--wait", "--mode=immediate")


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self._connection = dialect, connection

    def create(self, table, types, rows):
        """`types` gives each column's type by its name."""
        columns = ", ".join('"{}" {}'.format(name.replace('"', '""'), kind) for name, kind in types.items())
        self._connection.execute(f"CREATE TEMPORARY TABLE {table} ({columns})")
        places = ", ".join(["%s" if self.dialect == "postgres" else "?"] * len(types))
        writer = self._connection.cursor() if self.dialect == "postgres" else self._connection
        writer.executemany(f"INSERT INTO {table} VALUES ({places})", rows)

    def ids(self, query):
        """The first column of what the query selects."""
        return {str(row[0]) for row in self._connection.execute(query).fetchall()}


@pytest.fixture(params=DIALECTS)
def database(request):
    if request.param == "postgres":
        psycopg = pytest.importorskip("psycopg")
        socket = request.getfixturevalue("postgres_socket")
        connection = psycopg.connect(host=socket, user="tests", dbname="postgres", autocommit=True)
    else:
        connection = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")
    with closing(connection):
        yield Database(request.param, connection)
