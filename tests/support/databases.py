"""PostgreSQL and MariaDB servers of the tests' own, each on a free loopback port."""

from __future__ import annotations

import contextlib
import glob
import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support import IS_WINDOWS, processes
from support.waiting import eventually

USER, PASSWORD = "shop", "quokka-Hunter2"
# Neither server runs as root.
ACCOUNT: dict[str, Any] = {"user": "nobody"} if not IS_WINDOWS and os.geteuid() == 0 else {}


def program(name: str) -> str:
    """Debian keeps the servers off the PATH."""
    folders = [*sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True), "/usr/sbin", os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(folders))
    assert found, f"{name} is not installed: run `cargo xtask test engine`"
    return found


class Server:
    """`USER` may make databases, and logs in with `PASSWORD`. The test itself acts as the administrator."""

    scheme: str
    password_variable: str

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = int(probe.getsockname()[1])

    def prepare(self) -> list[str]:
        """Make the data folder, and give the command that serves it."""
        raise NotImplementedError

    def add_user(self) -> None:
        raise NotImplementedError

    def console(self, database: str) -> list[str]:
        """The administrator's client, which reads statements from its input."""
        raise NotImplementedError

    def dumper(self, database: str) -> list[str]:
        raise NotImplementedError

    def own_dumper(self, database: str) -> list[str]:
        """As `USER` would run it."""
        raise NotImplementedError

    def command(self, database: str, statement: str) -> str:
        """As an agent would type it."""
        raise NotImplementedError

    def create(self, database: str) -> None:
        raise NotImplementedError

    def fill(self, database: str, rows: int) -> None:
        """Add a table `events` with about 250 bytes in each row."""
        raise NotImplementedError

    def url(self, database: str) -> str:
        return f"{self.scheme}://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_shop(self) -> str:
        name = f"shop_{uuid.uuid4().hex[:8]}"
        self.create(name)
        return name

    def sql(self, statements: str, database: str = "") -> str:
        return self._run(self.console(database), statements).strip()

    def state(self, database: str) -> list[str]:
        """The schema, rows and sequences."""
        lines = self._run(self.dumper(database)).splitlines()
        return [line for line in lines if not line.startswith(("--", "\\restrict", "\\unrestrict"))]

    def _run(self, command: list[str], stdin: str = "", **account: Any) -> str:
        env = {"PATH": "/usr/bin:/bin:/usr/sbin", "LANG": "C.UTF-8"}
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", env=env, cwd=self.folder, **account
        )
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return str(done.stdout)


class Postgres(Server):
    scheme, password_variable = "postgresql", "PGPASSWORD"

    def prepare(self) -> list[str]:
        data, rights = str(self.folder / "data"), ["--auth-local=trust", "--auth-host=scram-sha-256"]
        self._run([program("initdb"), "--no-sync", "--username=admin", *rights, data], **ACCOUNT)
        place = ["-k", str(self.folder), "-h", "127.0.0.1", "-p", str(self.port)]
        return [program("postgres"), "-D", data, *place, "-c", "fsync=off", "-c", "autovacuum=off"]

    def add_user(self) -> None:
        self.sql(f"CREATE ROLE {USER} LOGIN CREATEDB PASSWORD '{PASSWORD}'")

    def _as_admin(self, name: str, database: str) -> list[str]:
        return [program(name), "-h", str(self.folder), "-p", str(self.port), "-U", "admin", database or "postgres"]

    def console(self, database: str) -> list[str]:
        return [*self._as_admin("psql", database), "-XqAt", "--set=ON_ERROR_STOP=1"]

    def dumper(self, database: str) -> list[str]:
        return self._as_admin("pg_dump", database)

    def own_dumper(self, database: str) -> list[str]:
        return [program("pg_dump"), "-h", "127.0.0.1", "-p", str(self.port), "-U", USER, database]

    def command(self, database: str, statement: str) -> str:
        return f"psql -h 127.0.0.1 -p {self.port} -U {USER} {database} -c '{statement}'"

    def create(self, database: str) -> None:
        self.sql(f"CREATE DATABASE {database} OWNER {USER}")
        self.sql(
            f"""SET ROLE {USER}; CREATE TYPE size AS ENUM ('small', 'large');
            CREATE TABLE customers (id serial PRIMARY KEY, name text, photo bytea);
            CREATE TABLE orders (id serial PRIMARY KEY, customer int REFERENCES customers, size size);
            CREATE VIEW buyers AS SELECT DISTINCT customer FROM orders;
            INSERT INTO customers (name, photo) VALUES ('顧客 é', '\\x00ff'), (E'two\\nlines \\\\.', NULL);
            INSERT INTO orders (customer, size) SELECT 1, 'large' FROM generate_series(1, 1200)""",
            database,
        )

    def fill(self, database: str, rows: int) -> None:
        select = f"SELECT id, repeat(md5(id::text), 7) AS body FROM generate_series(1, {rows}) id"
        self.sql(f"SET ROLE {USER}; CREATE TABLE events AS {select}", database)


class MariaDb(Server):
    scheme, password_variable = "mysql", "MYSQL_PWD"

    def prepare(self) -> list[str]:
        options = ["--no-defaults", f"--datadir={self.folder}/data", "--innodb-log-file-size=8M"]
        plain = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        self._run([program("mariadb-install-db"), *options, *plain], **ACCOUNT)
        place = [f"--socket={self.folder}/socket", "--bind-address=127.0.0.1", f"--port={self.port}"]
        return [program("mariadbd"), *options, *place, "--skip-name-resolve", "--innodb-flush-method=nosync"]

    def add_user(self) -> None:
        self.sql(f"GRANT ALL ON `shop\\_%`.* TO {USER}@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'")

    def _as_admin(self, name: str) -> list[str]:
        place = [f"--socket={self.folder}/socket", "--user=root"]
        return [program(name), "--no-defaults", *place, "--default-character-set=utf8mb4"]

    def console(self, database: str) -> list[str]:
        return [*self._as_admin("mariadb"), "--batch", "--unbuffered", "--skip-column-names", *filter(None, [database])]

    def dumper(self, database: str) -> list[str]:
        return [*self._as_admin("mariadb-dump"), "--single-transaction", "--hex-blob", "--databases", database]

    def own_dumper(self, database: str) -> list[str]:
        return [program("mariadb-dump"), "-h", "127.0.0.1", "-P", str(self.port), "-u", USER, database]

    def command(self, database: str, statement: str) -> str:
        return f"mysql -h 127.0.0.1 -P {self.port} -u {USER} {database} -e '{statement}'"

    def create(self, database: str) -> None:
        self.sql(
            f"""CREATE DATABASE {database} CHARACTER SET utf8mb4; USE {database};
            CREATE TABLE customers (id serial PRIMARY KEY, name text, photo blob);
            CREATE TABLE orders (id serial PRIMARY KEY, customer bigint unsigned REFERENCES customers (id));
            CREATE DEFINER = {USER}@'127.0.0.1' VIEW buyers AS SELECT DISTINCT customer FROM orders;
            INSERT INTO customers (name, photo) VALUES ('顧客 é', x'00ff'), ('two\\nlines ),(', NULL);
            INSERT INTO orders (customer) SELECT 1 FROM seq_1_to_1200"""
        )

    def fill(self, database: str, rows: int) -> None:
        self.sql(f"CREATE TABLE events SELECT seq AS id, repeat(md5(seq), 7) AS body FROM seq_1_to_{rows}", database)


@contextlib.contextmanager
def running(kind: type[Server]) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="taffrail-db-") as folder:
        if ACCOUNT:
            shutil.chown(folder, **ACCOUNT)
        server, quiet = kind(Path(folder)), subprocess.DEVNULL
        command = server.prepare()
        process = subprocess.Popen(command, cwd=folder, env={}, stderr=quiet, start_new_session=True, **ACCOUNT)

        def answers() -> bool:
            assert process.poll() is None, f"{command} has ended"
            return subprocess.run(server.console(""), stdin=quiet, stderr=quiet, env={}).returncode == 0

        try:
            eventually(answers, "the database server to start")
            server.add_user()
            yield server
        finally:
            processes.end(process)
