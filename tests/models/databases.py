"""Real databases for exported queries. Each makes a table from a DataFrame, runs a query and gives a DataFrame."""

import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import psycopg
from psycopg import sql

TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP"}


def _definition(table, frame):
    def quote(name):
        return '"' + name.replace('"', '""') + '"'

    columns = ", ".join(f"{quote(name)} {TYPES.get(frame[name].dtype.kind, 'TEXT')}" for name in frame)
    return f"CREATE TABLE {quote(table)} ({columns})"


def _rows(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def run_on_duckdb(table, frame, query):
    with duckdb.connect() as connection:
        connection.execute(_definition(table, frame))
        connection.from_df(frame).insert_into('"' + table.replace('"', '""') + '"')
        return connection.execute(query).df()


@contextmanager
def postgres_server():
    """Start a server of our own, on a socket in a private folder, and yield a function like `run_on_duckdb`."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    assert found[-1], "These tests need PostgreSQL's server programs: Debian's package is postgresql."
    programs, folder = Path(found[-1]).parent, Path(tempfile.mkdtemp(prefix="softmax-postgres-"))
    owner = {}
    if os.geteuid() == 0:  # the server refuses to run as root
        nobody = pwd.getpwnam("nobody")
        os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def call(program, *arguments):
        command = [programs / program, "-D", folder / "data", *arguments]
        subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **owner)

    def run(table, frame, query):
        with psycopg.connect(host=str(folder), user="tester", dbname="postgres") as connection:
            connection.execute(_definition(table, frame))
            with connection.cursor().copy(sql.SQL("COPY {} FROM STDIN").format(sql.Identifier(table))) as copy:
                for row in _rows(frame):
                    copy.write_row(row)
            cursor = connection.execute(query)
            result = pd.DataFrame(cursor.fetchall(), columns=[column.name for column in cursor.description])
            connection.rollback()
        return result

    try:
        call("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        call("pg_ctl", "-w", "-l", folder / "log", "-o", f"-k {folder} -c listen_addresses= -c fsync=off", "start")
        try:
            yield run
        finally:
            call("pg_ctl", "-w", "-m", "immediate", "stop")
    finally:
        shutil.rmtree(folder)
