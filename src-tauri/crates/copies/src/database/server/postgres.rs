//! PostgreSQL, where a whole restore is one transaction.

use std::{
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use taffrail_model::digest;

use super::{Look, Server};

/// The snapshot moves with every transaction that writes. A sequence can move without one.
const LOOK: &str = "SELECT concat_ws(' ', d.oid, pg_postmaster_start_time(), txid_current_snapshot(), (SELECT sum(last_value) FROM pg_sequences)),
    format('OWNER %I TEMPLATE template0 ENCODING %L LC_COLLATE %L LC_CTYPE %L', pg_get_userbyid(datdba), pg_encoding_to_char(encoding), datcollate, datctype)
    || coalesce(' LOCALE_PROVIDER icu ICU_LOCALE ' || quote_literal(coalesce(to_jsonb(d) ->> 'daticulocale', CASE to_jsonb(d) ->> 'datlocprovider' WHEN 'i' THEN to_jsonb(d) ->> 'datlocale' END)), '')
    FROM pg_database d WHERE datname = current_database()";

/// Leaves the database as a new one is, which is what a dump expects. An administrator's extensions stay, since the user
/// could not install them again, and so does the schema `public` if it holds one or is not the user's.
const CLEAR: &str = r"SET lock_timeout = '5s'; SET client_min_messages = error;
DO $$ DECLARE statement text; stays oid; BEGIN
    SELECT oid INTO stays FROM pg_namespace n WHERE nspname = 'public' AND (NOT pg_has_role(nspowner, 'USAGE')
        OR EXISTS (SELECT FROM pg_extension WHERE extnamespace = n.oid AND NOT pg_has_role(extowner, 'USAGE')));
    FOR statement IN
        SELECT format('DROP EVENT TRIGGER IF EXISTS %I CASCADE', evtname) FROM pg_event_trigger e
            WHERE NOT EXISTS (SELECT FROM pg_depend WHERE objid = e.oid AND deptype = 'e')
        UNION ALL SELECT format('DROP PUBLICATION IF EXISTS %I', pubname) FROM pg_publication
        UNION ALL SELECT format('DROP EXTENSION IF EXISTS %I CASCADE', extname) FROM pg_extension
            WHERE extname != 'plpgsql' AND pg_has_role(extowner, 'USAGE')
        UNION ALL SELECT format('DROP SCHEMA IF EXISTS %I CASCADE', nspname) FROM pg_namespace
            WHERE nspname !~ '^pg_' AND nspname != 'information_schema' AND oid IS DISTINCT FROM stays
        UNION ALL SELECT format('DROP %s IF EXISTS %s CASCADE', replace(replace(o.type, 'composite ', ''), ' object', ''), o.identity)
            FROM pg_depend d, pg_identify_object(d.classid, d.objid, 0) o
            WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid = stays AND d.deptype = 'n' AND o.type != 'extension'
            AND NOT EXISTS (SELECT FROM pg_depend e WHERE (e.classid, e.objid) = (d.classid, d.objid) AND e.deptype IN ('e', 'i'))
        UNION ALL SELECT format('SELECT lo_unlink(%s)', oid) FROM pg_largeobject_metadata
    LOOP EXECUTE statement; END LOOP;
    IF stays IS NOT NULL THEN RETURN; END IF;
    CREATE SCHEMA public;
    COMMENT ON SCHEMA public IS 'standard public schema';
    IF current_setting('server_version_num')::int < 150000 THEN
        GRANT ALL ON SCHEMA public TO PUBLIC;
    ELSE
        ALTER SCHEMA public OWNER TO pg_database_owner;
        GRANT USAGE ON SCHEMA public TO PUBLIC;
    END IF;
END $$";

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// On the command line, a name could be taken for a whole connection string.
fn program(server: &Server, name: &str, database: &str) -> Result<Command> {
    let (mut command, address) = (server.program(&[name])?, &server.login.address);
    let settings = [
        ("PGHOST", address.host.clone()),
        ("PGPORT", address.port.map(|port| port.to_string())),
        ("PGUSER", address.user.clone()),
        ("PGPASSWORD", server.login.password.clone()),
    ];
    command.envs(settings.into_iter().filter_map(|(name, value)| Some((name, value?))));
    command
        .envs([("PGDATABASE", database), ("PGCONNECT_TIMEOUT", "5"), ("PGAPPNAME", "taffrail")])
        .arg("--no-password");
    Ok(command)
}

fn psql(server: &Server, database: &str) -> Result<Command> {
    let mut command = program(server, "psql", database)?;
    command.args(["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"]);
    Ok(command)
}

/// For what is done to the database from outside it.
fn psql_beside(server: &Server) -> Result<Command> {
    psql(server, if server.login.address.name == "postgres" { "template1" } else { "postgres" })
}

/// The server is asked, since its refusal is in its own language and may follow that of another address.
fn is_missing(server: &Server) -> bool {
    let names =
        psql_beside(server).and_then(|mut it| server.query(it.args(["--command", "SELECT datname FROM pg_database"])));
    names.is_ok_and(|names| names.lines().all(|name| name != server.login.address.name))
}

pub(super) fn look(server: &Server) -> Result<Option<Look>> {
    let printed = match server.query(psql(server, &server.login.address.name)?.args(["--command", LOOK])) {
        Err(_) if is_missing(server) => return Ok(None),
        printed => printed?,
    };
    let (fingerprint, options) = printed.split_once('|').context("the server's answer was not understood")?;
    Ok(Some(Look { fingerprint: fingerprint.to_owned(), options: options.to_owned() }))
}

pub(super) fn dump(server: &Server) -> Result<Command> {
    let mut command = program(server, "pg_dump", &server.login.address.name)?;
    command.args(["--lock-wait-timeout=5000", "--no-subscriptions"]);
    Ok(command)
}

/// One that has been dropped is made under another name, and takes its own only when it is whole.
pub(super) fn restore(server: &Server, dump: Option<(&Path, &Look)>, is_there: bool) -> Result<()> {
    let name = &server.login.address.name;
    let run = |command: &mut Command| server.run_to_end(command, Stdio::null(), Stdio::null());
    let administer = |sql: String| run(psql_beside(server)?.args(["--command", &sql]));
    let Some((file, look)) = dump else { return administer(format!("DROP DATABASE {}", quoted(name))) };
    let load = |database: &str, first: &str| {
        run(psql(server, database)?.args(["--single-transaction", "--command", first, "--file"]).arg(file))
    };
    if is_there {
        return load(name, CLEAR);
    }
    let draft = format!("taffrail_restoring_{}", &digest(name)[..12]);
    let discard = || administer(format!("DROP DATABASE IF EXISTS {draft}"));
    discard()?;
    administer(format!("CREATE DATABASE {draft} {}", look.options))?;
    let renamed =
        load(&draft, "SELECT").and_then(|()| administer(format!("ALTER DATABASE {draft} RENAME TO {}", quoted(name))));
    renamed.inspect_err(|_| drop(discard()))
}
