//! Reaching a database through its own programs. A password goes to them in the environment.

mod mysql;
mod postgres;
mod programs;

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, BufWriter, Read, Seek, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use taffrail_home::files;
use taffrail_model::{
    Environment,
    text::{clip, one_line},
};

use super::{Family, Login, Tables, rows::Counter};
use crate::Allowance;

const QUERY_TIME: Duration = Duration::from_secs(8);
const BUFFER_BYTES: usize = 1 << 18;

pub struct Server {
    login: Login,
    /// The folders in which its programs are looked for.
    folders: Vec<PathBuf>,
}

/// A database as it is at one moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// It changes with every write to the server, so an equal one shows that a dump still holds.
    pub fingerprint: String,
    /// What a dump leaves out of making the database itself.
    pub options: String,
}

impl Server {
    /// Refuses any host but this machine and the `listed` ones. No program in `project` is run.
    pub fn reach(login: Login, listed: &[String], environment: &Environment, project: &Path) -> Result<Self> {
        let host = login.address.host.clone().unwrap_or_default();
        let is_listed = listed.iter().any(|it| it.eq_ignore_ascii_case(&host));
        ensure!(
            login.address.is_local() || is_listed,
            "{host} is not this machine, and is not listed in databases.hosts"
        );
        Ok(Self { login, folders: programs::folders(environment, project) })
    }

    /// `None` if the server has no such database.
    pub fn look(&self) -> Result<Option<Look>> {
        if self.is_postgres() { postgres::look(self) } else { mysql::look(self) }
    }

    /// The file is whole and on disk, or not there.
    pub fn dump(&self, file: &Path, allowance: Allowance) -> Result<Tables> {
        let command = if self.is_postgres() { postgres::dump(self) } else { mysql::dump(self) }?;
        self.write_dump(command, file, allowance).inspect_err(|_| drop(fs::remove_file(file)))
    }

    /// Makes the database what `dump` says, or removes it if there is none. If this fails, it is as it was.
    /// `present` is a dump of it as it is, if it is there. `progress` stays locked for as long as the work goes on, and
    /// gets a line once it is done, even if this process has ended.
    pub fn restore(&self, dump: Option<(&Path, &Look)>, present: Option<&Path>, progress: &File) -> Result<()> {
        match self.login.address.family {
            Family::Postgres => postgres::restore(self, dump, present.is_some()),
            Family::Mysql => mysql::restore(self, dump.map(|(file, _)| file), present, progress),
        }
    }

    fn is_postgres(&self) -> bool {
        self.login.address.family == Family::Postgres
    }

    fn program(&self, names: &[&str]) -> Result<Command> {
        let found = programs::find(&self.folders, names);
        let mut command = Command::new(found.with_context(|| format!("{} is not installed", names.join(" or ")))?);
        command.env("LC_MESSAGES", "C").current_dir(std::env::temp_dir());
        Ok(command)
    }

    fn query(&self, command: &mut Command) -> Result<String> {
        let output =
            taffrail_probe::run_by(Instant::now() + QUERY_TIME, command, b"").context("the server did not answer")?;
        ensure!(output.status.success(), self.complaint(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// With no deadline, and with errors in a file, so that the program comes to its end whatever becomes of this process.
    fn run_to_end(&self, command: &mut Command, input: Stdio, output: Stdio) -> Result<()> {
        let mut errors = tempfile::tempfile()?;
        let status =
            taffrail_probe::without_window(command).stdin(input).stdout(output).stderr(errors.try_clone()?).status()?;
        if status.success() { Ok(()) } else { Err(self.complaint_in(&mut errors)) }
    }

    fn write_dump(
        &self,
        mut command: Command,
        file: &Path,
        Allowance { bytes, deadline }: Allowance,
    ) -> Result<Tables> {
        let (mut errors, mut writer) =
            (tempfile::tempfile()?, BufWriter::with_capacity(BUFFER_BYTES, files::create_private_file(file)?));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
        let mut child = taffrail_probe::without_window(&mut command).spawn()?;
        let mut reader =
            BufReader::with_capacity(BUFFER_BYTES, child.stdout.take().context("it has no output")?.take(bytes + 1));
        let (mut counter, (finished, outcome)) = (Counter::new(self.login.address.family), mpsc::channel());
        let copy = move || {
            let mut line = vec![];
            while reader.read_until(b'\n', &mut line)? > 0 {
                // Only its owner may set this, and an extension brings its own.
                if counter.is_among_rows()
                    || !line.starts_with(b"COMMENT ON EXTENSION ")
                    || !line.trim_ascii_end().ends_with(b"';")
                {
                    writer.write_all(&line)?;
                }
                counter.take_line(&line);
                line.clear();
            }
            ensure!(
                reader.get_ref().limit() > 0,
                "it is larger than the {} MB that checkpoints.maxCallMb allows",
                bytes / 1_000_000
            );
            writer.into_inner()?.sync_data()?;
            Ok(counter.tables)
        };
        thread::spawn(move || finished.send(copy()));
        let outcome = outcome.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        let tables = outcome.unwrap_or_else(|_| bail!("dumping it took longer than databases.dumpSeconds allows"));
        if tables.is_err() {
            child.kill().ok();
        }
        if child.wait()?.success() || tables.is_err() { tables } else { Err(self.complaint_in(&mut errors)) }
    }

    fn complaint_in(&self, errors: &mut File) -> anyhow::Error {
        let mut printed = vec![];
        errors.rewind().and_then(|()| errors.read_to_end(&mut printed)).ok();
        self.complaint(&printed)
    }

    /// What a program printed as it failed, after what that means.
    fn complaint(&self, printed: &[u8]) -> anyhow::Error {
        let printed = String::from_utf8_lossy(printed);
        // What the server said may follow the failure of another of its addresses.
        let line = printed.lines().find(|line| line.contains("FATAL:"));
        let line = line
            .or_else(|| printed.lines().find(|line| pattern!("(?i)error|fatal").is_match(line)))
            .unwrap_or(&printed);
        let line = pattern!(r"^psql:[^ ]* |^[\w/.-]+: (error: )?").replace(line, "");
        let line = self.login.password.iter().fold(one_line(&line), |line, password| line.replace(password, "…"));
        let variable = self.login.address.family.password_variable();
        let meaning = match () {
            _ if line.is_empty() => return anyhow!("its program was ended before it had finished"),
            _ if line.contains("version mismatch") => "the dump program is older than the server".to_owned(),
            _ if pattern!("(?i)lock (wait )?timeout|accessed by other users").is_match(&line) => {
                "another connection is using it; stop the app or end its transaction, and try again".to_owned()
            }
            _ if pattern!("(?i)no password|password auth|using password").is_match(&line) => {
                format!("the server wants another password, which can be given in {variable}")
            }
            _ if pattern!("(?i)denied|must be (the )?(owner|superuser|member|able)|privilege").is_match(&line) => {
                format!("{} lacks the rights", self.login.address.user.as_deref().unwrap_or("your user"))
            }
            _ => return anyhow!("{}", clip(&line, 240)),
        };
        anyhow!("{meaning} ({})", clip(&line, 200))
    }
}
