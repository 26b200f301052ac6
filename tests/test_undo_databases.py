"""Real PostgreSQL and MariaDB servers, which the tests start for themselves."""

import os
import signal
import subprocess
import sys

import pytest

from support import databases, processes
from support.databases import PASSWORD, USER, MariaDb, Postgres
from support.files import files_holding, write
from support.session import bash
from support.waiting import eventually

pytestmark = [pytest.mark.engine, pytest.mark.linux]

SETTINGS = """import os
SECRET_KEY = "for tests"
INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth"]
DATABASES = {{
    "default": {{
        "ENGINE": "django.db.backends.postgresql",
        "NAME": "{name}",
        "USER": "shop",
        "PASSWORD": os.environ["DB_PASSWORD"],
        "HOST": "127.0.0.1",
        "PORT": os.environ.get("DB_PORT", "{port}"),
    }}
}}
"""
MANAGE = """import os, django.core.management
os.environ["DJANGO_SETTINGS_MODULE"] = "site_config.settings"
django.core.management.execute_from_command_line()
"""


@pytest.fixture(scope="module")
def postgres():
    with databases.running(Postgres) as made:
        yield made


@pytest.fixture(scope="module")
def mariadb():
    with databases.running(MariaDb) as made:
        yield made


@pytest.fixture(params=["postgres", "mariadb"])
def server(request):
    return request.getfixturevalue(request.param)


def open_shop(box, agent, server):
    """The agent's shell has the password, and so has the project's `.env`."""
    name = server.new_shop()
    write(box.project / ".env", f'\ufeffDATABASE_URL="{server.url(name)}"\r\n')
    agent.env[server.password_variable] = PASSWORD
    return name


@pytest.fixture
def shop(box, agent, server):
    return open_shop(box, agent, server)


def allow(agent, command):
    """Run a command that was asked about. Gives the answer of the check."""
    tool_call = bash(command)
    answer = agent.check(tool_call)
    assert answer.decision == "ask", answer.raw
    done = agent.box.run(["bash", "-c", command], env=agent.env)
    assert done.returncode == 0, done.stderr
    agent.finish(tool_call)
    return answer


def stand_in(box, name, script):
    """Puts a script before the real program, which it has as `$REAL`."""
    write(box.home / "bin" / name, f"#!/bin/bash\nREAL={databases.program(name)}\n{script}\n").chmod(0o755)
    return box.home / "bin" / name


@pytest.mark.parametrize(
    ("statement", "loss"),
    [
        ("DROP VIEW buyers; DROP TABLE orders", "Drops 1 table with 1,200 rows from"),
        ("TRUNCATE orders", "Empties 1 table with 1,200 rows in"),
        ("DELETE FROM orders", "Empties 1 table with 1,200 rows in"),
    ],
)
def test_a_statement_is_undone_and_so_is_the_undo(box, agent, server, shop, statement, loss):
    before = server.state(shop)
    question = allow(agent, server.command(shop, statement)).reason
    assert f"{loss} {shop}." in question
    assert "A copy was saved." in question
    damaged = server.state(shop)
    assert damaged != before

    assert [shop in it["target"] for it in box.json("undo")["changes"]] == [True]
    assert server.state(shop) == damaged
    box.cli("undo", "--yes")
    assert server.state(shop) == before
    box.cli("undo", box.receipts()[0]["id"], "--yes")
    assert server.state(shop) == damaged


def test_a_dropped_database_comes_back_after_a_restart(box, agent, server, shop):
    before = server.state(shop)
    dropdb = f"dropdb -h 127.0.0.1 -p {server.port} -U {USER} {shop}"
    command = dropdb if isinstance(server, Postgres) else server.command("", f"DROP DATABASE {shop}")
    assert f"Drops 2 tables with 1,202 rows from {shop}." in allow(agent, command).reason
    box.kill_engine()
    box.cli("undo", "--yes")
    assert server.state(shop) == before


def test_a_frameworks_reset_is_undone(box, agent, postgres):
    shop = postgres.new_shop()
    write(box.project / "site_config/settings.py", SETTINGS.format(name=shop, port=postgres.port))
    write(box.project / "manage.py", MANAGE)
    write(box.home / "bin/python", f'#!/bin/sh\nexec {sys.executable} -B "$@"\n').chmod(0o755)
    agent.env["DB_PASSWORD"] = PASSWORD
    assert box.run(["python", "manage.py", "migrate"], env=agent.env).returncode == 0
    postgres.sql("INSERT INTO auth_group (name) VALUES ('staff')", shop)
    before = postgres.state(shop)
    assert "A copy was saved." in allow(agent, "python manage.py flush --noinput").reason
    assert postgres.sql("SELECT count(*) FROM auth_group", shop) == "0"
    box.cli("undo", "--yes")
    assert postgres.state(shop) == before
    assert files_holding(box.data, PASSWORD) == []


def test_a_watched_database_that_a_script_empties_comes_back_with_the_turn(box, agent, server, shop):
    assert "taffrail databases watch" in agent.check(server.command(shop, "TRUNCATE orders")).notice
    assert [it["is_watched"] for it in box.json("databases", "watch")["databases"]] == [True]
    server.sql("INSERT INTO customers (name) VALUES ('late')", shop)
    before = server.state(shop)
    agent.prompt("Run the suite.")
    password = f"export {server.password_variable}={PASSWORD}"
    agent.run_unseen(f"{password}; {server.command(shop, 'DELETE FROM orders')}; rm notes/ideas.md")
    agent.reply("Done.")
    box.cli("undo", "--turn", "--yes")
    assert server.state(shop) == before
    assert (box.project / "notes/ideas.md").exists()


def test_an_unchanged_watched_database_is_not_dumped_again(box, agent, server, shop):
    dumper = os.path.basename(server.dumper(shop)[0])
    stand_in(box, dumper, f'echo "$*" >> {box.home}/dumps; exec $REAL "$@"')
    box.cli("databases", "watch", shop)
    for _ in range(3):
        agent.prompt("Go on.")
        agent.run_unseen("true")
        agent.reply("Done.")
    (arguments,) = (box.home / "dumps").read_text().splitlines()
    assert PASSWORD not in arguments


def test_what_was_written_after_the_call_is_saved_before_it_is_replaced(box, agent, server, shop):
    before = server.state(shop)
    allow(agent, server.command(shop, "TRUNCATE orders"))
    server.sql("INSERT INTO customers (name) VALUES ('typed by the user')", shop)
    later = server.state(shop)
    undone = box.json("undo", "--yes")
    assert server.state(shop) == before
    box.cli("undo", undone["undo_receipt_id"], "--yes")
    assert server.state(shop) == later


def test_the_timeline_pages_through_databases_and_files_together(box, agent, server, shop):
    agent.run("rm notes/ideas.md")
    allow(agent, server.command(shop, "TRUNCATE orders"))
    allow(agent, server.command(shop, "DELETE FROM customers") + " && rm renders/a.png")
    steps = box.json("timeline")["steps"][:3]
    assert [[it["target"].split()[0] for it in step["changes"]["items"]] for step in steps] == [
        ["renders/a.png", "database"],
        ["database"],
        ["notes/ideas.md"],
    ]
    assert box.json("timeline", "--limit", 2) == {"steps": steps[:2], "has_more": True}


def test_a_dump_that_is_killed_is_not_called_a_copy(box, agent, server, shop):
    stand_in(box, os.path.basename(server.dumper(shop)[0]), '$REAL "$@" | head -c 3000; kill -9 $$')
    question = agent.check(server.command(shop, "TRUNCATE orders")).reason
    assert "There is no copy" in question
    assert "A copy was saved" not in question
    assert files_holding(box.data, "CREATE TABLE public.") + files_holding(box.data, "CREATE TABLE `") == []


@pytest.mark.parametrize("with_engine", [False, True], ids=["alone", "with the engine"])
def test_a_restore_that_is_killed_leaves_the_database_whole(box, agent, server, shop, with_engine):
    before = server.state(shop)
    allow(agent, server.command(shop, "DELETE FROM orders"))
    damaged, halted = server.state(shop), box.home / "halted"
    # The client gets the dump as far as its first rows, and then waits to be killed.
    half = f"<(sed '/顧客/q' $DUMP; echo $$ > {halted}.new; mv {halted}.new {halted}; exec tail -f --pid $$ /dev/null)"
    if isinstance(server, Postgres):
        script = f'[[ $* == *--file* ]] || exec $REAL "$@"; DUMP=${{!#}}; rm $0; exec $REAL "${{@:1:$#-1}}" {half}'
    else:
        script = f'[[ $* == *--execute* ]] && exec $REAL "$@"; rm $0; exec $REAL "$@" < {half}'
    stand_in(box, os.path.basename(server.console(shop)[0]), script)
    engine = box.engine_pid()
    undo = box.spawn([box.binaries / "taffrail", "undo", "--yes"], stdout=subprocess.DEVNULL)
    eventually(halted.exists, "the restore to be half done")
    if with_engine:
        processes.kill(engine)
    os.kill(int(halted.read_text()), signal.SIGKILL)
    assert undo.wait() != 0
    box.settle()
    eventually(lambda: not list(box.data.glob("projects/*/copies/databases/*.restoring")), "the restore to end")
    assert server.state(shop) in (before, damaged)
    box.attempt("undo", "--yes", "--overwrite", box.receipts()[-1]["id"])
    assert server.state(shop) == before


def test_an_open_transaction_is_named_and_nothing_changes(box, agent, server, shop):
    allow(agent, server.command(shop, "TRUNCATE orders"))
    damaged = server.state(shop)
    app = box.spawn(server.console(shop), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    print("BEGIN; SELECT count(*) FROM customers;", file=app.stdin, flush=True)
    assert app.stdout.readline() == "2\n"
    assert "another connection is using it" in box.refusal("undo", "--yes")
    assert server.state(shop) == damaged


def test_missing_rights_are_named_and_nothing_changes(box, agent, server, shop):
    foreign = "CREATE VIEW audit AS SELECT 1 AS one"
    server.sql(
        f"CREATE SCHEMA own; GRANT USAGE ON SCHEMA own TO {USER}" if isinstance(server, Postgres) else foreign, shop
    )
    allow(agent, server.command(shop, "TRUNCATE orders"))
    damaged = server.state(shop)
    assert "shop lacks the rights" in box.refusal("undo", "--yes")
    assert server.state(shop) == damaged


def test_an_administrators_extension_does_not_stop_a_restore(box, agent, postgres):
    shop = open_shop(box, agent, postgres)
    postgres.sql("CREATE EXTENSION pg_freespacemap", shop)
    before = postgres.state(shop)
    allow(agent, postgres.command(shop, "TRUNCATE orders"))
    box.cli("undo", "--yes")
    assert postgres.state(shop) == before


@pytest.mark.parametrize(
    "loader", ["dotenv -e .env.test -- ", "set -a; source .env.test; ", "export $(cat .env.test | xargs) && "]
)
def test_the_database_is_the_one_that_the_command_loads(box, agent, postgres, loader):
    open_shop(box, agent, postgres)
    other = postgres.new_shop()
    write(box.project / ".env.test", f"DATABASE_URL={postgres.url(other)}\n")
    assert f"from {other}." in agent.check(f"{loader}npx prisma migrate reset --force").reason


@pytest.mark.parametrize("start", ["doppler run -- ", "cp .env.test .env && "])
def test_settings_that_cannot_be_read_beforehand_give_no_copy(box, agent, postgres, start):
    shop = open_shop(box, agent, postgres)
    write(box.project / ".env.test", "DATABASE_URL=postgresql://127.0.0.1/other\n")
    question = agent.check(f"{start}npx prisma migrate reset --force").reason
    assert ("not known" in question, shop in question) == (True, False)


def test_the_question_says_why_there_is_no_copy(box, agent, postgres):
    shop = open_shop(box, agent, postgres)
    truncate = postgres.command(shop, "TRUNCATE orders")
    for name in ("psql", "pg_dump"):
        stand_in(box, name, f"touch {box.home}/connected")
    assert "db.invalid is not this machine" in agent.check(truncate.replace("127.0.0.1", "db.invalid")).reason
    assert "not known" in agent.check(truncate.replace(shop, '"$(cat name)"')).reason
    assert not (box.home / "connected").exists()

    (box.home / "bin/psql").unlink()
    stand_in(box, "pg_dump", "echo 'pg_dump: error: aborting because of server version mismatch' >&2; exit 1")
    assert "older than the server" in agent.check(truncate).reason
    stand_in(box, "pg_dump", "exec sleep 60")
    box.configure({"databases.dumpSeconds": 1, "checkpoints.maxCallMb": 1})
    assert "took longer" in agent.check(truncate).reason
    (box.home / "bin/pg_dump").unlink()
    box.configure({"databases.dumpSeconds": 30})
    postgres.fill(shop, 10_000)
    assert "larger than the 1 MB" in agent.check(truncate).reason


def test_a_password_in_the_command_is_used_and_never_stored(box, agent, postgres):
    shop = postgres.new_shop()
    before = postgres.state(shop)
    allow(agent, f"psql {postgres.url(shop)} -c 'TRUNCATE orders'")
    box.cli("engine", "stop")
    assert "PGPASSWORD" in box.refusal("undo", "--yes")
    assert box.run([box.binaries / "taffrail", "undo", "--yes"], env={"PGPASSWORD": PASSWORD}).returncode == 0
    assert postgres.state(shop) == before
    assert files_holding(box.data, PASSWORD) == []


def test_a_copy_follows_its_project_into_another(box, agent, server, shop):
    before = server.state(shop)
    allow(agent, server.command(shop, "TRUNCATE orders"))
    source, folder = box.json("status")["project"]["id"], box.project
    box.new_project("other")
    box.cli("projects", "merge", source, "--yes")
    box.project = folder
    box.cli("undo", "--yes")
    assert server.state(shop) == before


def test_a_project_with_no_database_runs_no_client(box, agent):
    for name in ("psql", "pg_dump", "mariadb", "mariadb-dump"):
        stand_in(box, name, f"touch {box.home}/connected")
    agent.run("rm -r notes")
    agent.reply("Done.")
    box.cli("undo", "--turn", "--yes")
    assert not (box.home / "connected").exists()
    assert list(box.data.glob("projects/*/copies")) == []


@pytest.mark.parametrize(
    "complaint",
    [
        'psql: error: connection to server at "localhost" (::1), port 5432 failed: Connection refused',
        "psql: error: FATAL:  Datenbank »shop« existiert nicht",
    ],
    ids=["another address first", "another language"],
)
def test_a_dropped_database_comes_back_however_psql_reports_it(box, agent, postgres, complaint):
    shop = open_shop(box, agent, postgres)
    before = postgres.state(shop)
    allow(agent, f"dropdb -h 127.0.0.1 -p {postgres.port} -U {USER} {shop}")
    stand_in(box, "psql", f"""$REAL "$@" 2> /dev/null || {{ echo '{complaint}' >&2; exit 2; }}""")
    box.cli("undo", "--yes")
    assert postgres.state(shop) == before
