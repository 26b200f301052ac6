"""The wait for a database's copy, against its dump program alone writing to a file."""

from __future__ import annotations

from measures.timing import Stopwatch
from support import databases
from support.files import write
from support.sandbox import Sandbox
from support.session import Session, bash

ROUNDS = 9
ROWS_PER_MEGABYTE = 4_300


def measure(box: Sandbox) -> None:
    for kind in (databases.Postgres, databases.MariaDb):
        with databases.running(kind) as server:
            for megabytes in (10, 100):
                print(f"{kind.__name__}, {megabytes} MB")
                compare(box, server, megabytes)


def compare(box: Sandbox, server: databases.Server, megabytes: int) -> None:
    shop, watch = server.new_shop(), Stopwatch(box)
    server.fill(shop, megabytes * ROWS_PER_MEGABYTE)
    write(box.new_project(shop) / ".env", f"DATABASE_URL={server.url(shop)}\n")
    session = Session(box)
    session.env[server.password_variable] = databases.PASSWORD
    session.start()

    def check(name: str, command: str) -> str:
        session.prompt("Go on.")
        box.settle()
        tool_call = bash(command)
        printed = watch.run(name, [session.hook], session.event("PreToolUse", **tool_call), session.env)
        session.finish(tool_call)
        session.reply("Done.")
        return printed

    for _ in range(ROUNDS):
        server.sql("INSERT INTO orders (customer) VALUES (1)", shop)
        watch.run("dump", server.own_dumper(shop), {}, session.env)
        assert "A copy was saved" in check("question", server.command(shop, "TRUNCATE events"))
        check("not watched", "npm test")
    box.cli("databases", "watch", shop)
    for _ in range(ROUNDS):
        check("watched", "npm test")
    watch.report("question", "dump")
    added = watch.median("watched") - watch.median("not watched")
    print(f"an unchanged watched database adds {added:.1f} ms; {added / watch.median('dump'):.2f} times dump")
