//! MySQL and MariaDB, which cannot take back a change to a schema. So the rights are tried first, and a restore that
//! fails all the same is followed by one of the present state.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result};

use super::{Look, Server};

const CLIENTS: [&str; 2] = ["mariadb", "mysql"];
/// The counters of all statements that write. They begin again when the server does.
const COUNTERS: &str = "SHOW GLOBAL STATUS WHERE Variable_name REGEXP
    '^(Uptime|Com_(insert|update|delete|replace|load|truncate|create|drop|alter|rename|commit|xa_commit|call).*)$'; SELECT 'Now', UNIX_TIMESTAMP()";
/// The server's start is worked out from two clocks that tick apart.
const START_PRECISION: u64 = 10;
const PROBE: &str = "taffrail_probe";

fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// The host is always given, so that a file of options cannot name another.
fn program(server: &Server, names: &[&str]) -> Result<Command> {
    let (mut command, address) = (server.program(names)?, &server.login.address);
    match address.host.as_deref().unwrap_or("localhost") {
        socket if socket.starts_with('/') => command.args(["--host=localhost", &format!("--socket={socket}")]),
        host => command.arg(format!("--host={host}")).args(address.port.map(|port| format!("--port={port}"))),
    };
    command.args(address.user.iter().map(|user| format!("--user={user}"))).arg("--default-character-set=utf8mb4");
    command.envs(server.login.password.iter().map(|password| ("MYSQL_PWD", password)));
    Ok(command)
}

fn client(server: &Server) -> Result<Command> {
    let mut command = program(server, &CLIENTS)?;
    // In binary mode the client takes none of its own commands from a dump.
    command.args(["--batch", "--skip-column-names", "--binary-mode", "--connect-timeout=5", "--max-allowed-packet=1G"]);
    command.arg("--init-command=SET SESSION lock_wait_timeout = 5");
    Ok(command)
}

pub(super) fn look(server: &Server) -> Result<Option<Look>> {
    let database = format!("--database={}", server.login.address.name);
    let printed = match server.query(client(server)?.args([&database, "--execute", COUNTERS])) {
        Err(error) if error.to_string().contains("Unknown database") => return Ok(None),
        printed => printed?,
    };
    let counters = || {
        printed
            .lines()
            .filter_map(|line| line.split_once('\t'))
            .map(|(name, it)| (name, it.parse::<u64>().unwrap_or_default()))
    };
    let total =
        |start: &str| counters().filter(|(name, _)| name.starts_with(start)).map(|(_, count)| count).sum::<u64>();
    let started = total("Now").saturating_sub(total("Uptime")) / START_PRECISION;
    Ok(Some(Look { fingerprint: format!("{started} {}", total("Com_")), options: String::new() }))
}

pub(super) fn dump(server: &Server) -> Result<Command> {
    let mut command = program(server, &["mariadb-dump", "mysqldump"])?;
    command.args([
        "--single-transaction",
        "--routines",
        "--events",
        "--hex-blob",
        "--no-tablespaces",
        "--max-allowed-packet=1G",
    ]);
    // `--loose` is for the options that only MySQL's own program has.
    command.args(["--loose-set-gtid-purged=OFF", "--loose-column-statistics=0"]);
    command.args(["--add-drop-database", "--databases", "--", &server.login.address.name]);
    Ok(command)
}

pub(super) fn restore(server: &Server, dump: Option<&Path>, present: Option<&Path>, progress: &File) -> Result<()> {
    let name = quoted(&server.login.address.name);
    let execute = |sql: &str| server.run_to_end(client(server)?.args(["--execute", sql]), Stdio::null(), Stdio::null());
    let remove = || execute(&format!("DROP DATABASE IF EXISTS {name}"));
    let Some(dump) = dump else { return remove() };
    let load = |file: &Path| {
        // The client reads to the end of the file, and says so, whatever becomes of this process.
        let mut script = tempfile::tempfile_in(file.parent().unwrap_or(file))?;
        std::io::copy(&mut std::io::Read::chain(File::open(file)?, &b"\nSELECT 'done';\n"[..]), &mut script)?;
        std::io::Seek::rewind(&mut script)?;
        server.run_to_end(&mut client(server)?, script.into(), progress.try_clone()?.into())
    };
    let Some(present) = present else { return load(dump).inspect_err(|_| drop(remove())) };
    let tried = execute(&trial(&name, &definers(&[dump, present])?));
    execute(&format!("DROP TABLE IF EXISTS {name}.{PROBE}; DROP VIEW IF EXISTS {name}.{PROBE}_view")).ok();
    tried?;
    // This waits for other connections, and changes nothing if they do not let go.
    remove()?;
    load(dump).or_else(|error| {
        load(present).with_context(|| format!("{error:#}. Putting back its present state failed too"))?;
        Err(error)
    })
}

/// Does on a small scale each thing that a dump does.
fn trial(name: &str, definers: &BTreeSet<String>) -> String {
    let as_others =
        definers.iter().map(|definer| format!("CREATE OR REPLACE DEFINER = {definer} VIEW {PROBE}_view AS SELECT 1;"));
    format!(
        "USE {name}; CREATE DATABASE IF NOT EXISTS {name}; DROP TABLE IF EXISTS {PROBE}; CREATE TABLE {PROBE} (a INT);
        LOCK TABLES {PROBE} WRITE; ALTER TABLE {PROBE} DISABLE KEYS; INSERT INTO {PROBE} VALUES (1); UNLOCK TABLES; {}",
        as_others.collect::<String>()
    )
}

/// The accounts in whose name the dumps make views, triggers and routines.
fn definers(dumps: &[&Path]) -> Result<BTreeSet<String>> {
    let mut found = BTreeSet::new();
    for dump in dumps {
        for line in BufReader::new(File::open(dump)?).split(b'\n') {
            let line = line?;
            if line.starts_with(b"/*!") || line.starts_with(b"CREATE") {
                let text = String::from_utf8_lossy(&line);
                found.extend(pattern!("DEFINER=(`[^`]*`@`[^`]*`)").captures(&text).map(|it| it[1].to_owned()));
            }
        }
    }
    Ok(found)
}
