//! The processes that a call has left running.

use std::path::PathBuf;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};
use taffrail_model::Time;

/// What adopts a process whose parent has ended.
const ADOPTERS: &[&str] = &["systemd", "launchd", "init", "tini", "dumb-init", "docker-init"];

pub struct Job {
    began: Time,
    worktree: PathBuf,
    host_pid: Option<u32>,
    /// Whether the agent said that the call goes on. Otherwise only what its shell has left behind counts.
    is_declared: bool,
    processes: Vec<Pid>,
}

impl Job {
    /// Processes of the `others` are not taken for its own.
    pub fn find(began: Time, worktree: PathBuf, host_pid: Option<u32>, is_declared: bool, others: &[&Job]) -> Self {
        let mut job = Self { began, worktree, host_pid, is_declared, processes: vec![] };
        job.search(others);
        job
    }

    pub fn is_found(&self) -> bool {
        !self.processes.is_empty()
    }

    /// False if no process of it was ever found. One that hands over to another before it ends has not ended.
    pub fn has_ended(&mut self, others: &[&Job]) -> bool {
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&self.processes), true, basics());
        if !self.is_found() || system.processes().values().any(is_alive) {
            return false;
        }
        self.is_declared = false;
        self.search(others);
        !self.is_found()
    }

    fn search(&mut self, others: &[&Job]) {
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, basics());
        // A start is known only to the second, and may be told a second early.
        let since = (self.began.millis() / 1000 - 1).unsigned_abs();
        let is_new = |process: &Process| {
            let is_host = Some(process.pid().as_u32()) == self.host_pid;
            process.start_time() >= since && !is_host && !is_adopter(process)
        };
        let new: Vec<Pid> =
            system.processes().values().filter(|it| is_new(it) && is_alive(it)).map(Process::pid).collect();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&new), false, basics().with_cwd(UpdateKind::Always));
        let parent = |process: &Process| system.process(process.parent()?);
        let belongs = |process: &&Process| {
            let line = std::iter::successors(Some(*process), |process| parent(process).filter(|it| is_new(it)));
            let line: Vec<&Process> = line.take(system.processes().len()).collect();
            let is_taken = |it: &&Process| {
                it.name().as_encoded_bytes().starts_with(b"taffrail")
                    || others.iter().any(|job| job.processes.contains(&it.pid()))
            };
            let origin = line.last().and_then(|first| parent(first));
            let is_from_host = origin.is_some_and(|it| Some(it.pid().as_u32()) == self.host_pid);
            let is_here = process.cwd().is_some_and(|folder| folder.starts_with(&self.worktree));
            let fits =
                if self.is_declared { is_here || is_from_host } else { is_here && origin.is_none_or(is_adopter) };
            fits && !line.iter().any(is_taken)
        };
        self.processes = new.iter().filter_map(|pid| system.process(*pid)).filter(belongs).map(Process::pid).collect();
    }
}

fn basics() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

fn is_alive(process: &Process) -> bool {
    !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead)
}

fn is_adopter(process: &Process) -> bool {
    process.pid().as_u32() == 1 || ADOPTERS.iter().any(|name| process.name() == *name)
}
