//! What the arms of a branch leave behind. The shell goes on as the last arm left it, and a command that depends
//! on what another arm left is followed once more for each such folder or value.

use std::{mem, path::PathBuf, rc::Rc};

use brush_parser::ast::{Command, CompoundCommand, Pipeline};

use crate::{
    walk::{Shell, Walk},
    word::Stream,
};

const MAX_REPEATS: usize = 500;
const MAX_OTHERS: usize = 64;

impl Shell {
    /// Notes that the shell may also be as `other` is. An empty value is most often a placeholder that is tested for.
    fn admit(&mut self, other: &Self) {
        for folder in other.other_folders.iter().chain([&other.cwd]).filter(|_| !other.has_left) {
            if *folder != self.cwd && !self.other_folders.contains(folder) && self.other_folders.len() < MAX_OTHERS {
                self.other_folders.push(folder.clone());
            }
        }
        if Rc::ptr_eq(&self.variables, &other.variables) && Rc::ptr_eq(&self.other_values, &other.other_values) {
            return;
        }
        for (name, value) in other.variables.iter().chain(other.other_values.iter().map(|it| (&it.0, &it.1))) {
            match self.variables.get(name).map(|own| own == value) {
                None => self.set(name, value.clone()),
                Some(false) if value.iter().any(|word| !word.text.is_empty()) => {
                    let entry = (name.clone(), value.clone());
                    if !self.other_values.contains(&entry) && self.other_values.len() < MAX_OTHERS {
                        Rc::make_mut(&mut self.other_values).push(entry);
                    }
                }
                Some(_) => {}
            }
        }
    }

    /// The shell with each other value of the variables that the pipeline uses.
    pub(super) fn with_other_values(&self, pipeline: &Pipeline) -> Vec<Self> {
        let text = if self.other_values.is_empty() { String::new() } else { pipeline.to_string().replace("${", "$") };
        let mut shells = vec![];
        for (name, value) in self.other_values.iter().filter(|(name, _)| text.contains(&format!("${name}"))) {
            let mut shell = self.settled();
            shell.set(name, value.clone());
            shells.push(shell);
        }
        shells
    }

    fn settled(&self) -> Self {
        Self { other_folders: vec![], other_values: Rc::default(), ..self.clone() }
    }
}

impl Walk<'_> {
    /// Follows one arm, and gives the shell as it leaves it. The next arm starts where this one did.
    pub(super) fn arm(&mut self, work: impl FnOnce(&mut Self)) -> Shell {
        let start = self.shell.clone();
        self.shell.has_left = false;
        work(self);
        let next = Shell { functions: self.shell.functions.clone(), loaders: self.shell.loaders.clone(), ..start };
        mem::replace(&mut self.shell, next)
    }

    /// The arm that does nothing.
    pub(super) fn skipped_arm(&self) -> Shell {
        Shell { has_left: false, ..self.shell.clone() }
    }

    /// Goes on after any one of these arms.
    pub(super) fn join(&mut self, mut arms: Vec<Shell>) {
        let Some(last) = arms.iter().rposition(|arm| !arm.has_left).or(arms.len().checked_sub(1)) else { return };
        let (functions, loaders) = (self.shell.functions.clone(), self.shell.loaders.clone());
        self.shell = Shell { functions, loaders, ..arms.remove(last) };
        arms.iter().for_each(|arm| self.shell.admit(arm));
    }

    /// Follows what comes after `||`. What came before began in the folder `from`, and may be known to succeed or fail.
    pub(super) fn fall_back(&mut self, next: &Pipeline, stdin: &Stream, from: &Option<PathBuf>, outcome: Option<bool>) {
        let succeeded = self.skipped_arm();
        let mut failed = self.arm(|walk| {
            walk.shell.cwd.clone_from(from);
            walk.pipeline(next, stdin);
        });
        // A `cd` with no other `cd` to fall back on is expected to work.
        if failed.cwd == *from && outcome != Some(false) {
            failed.cwd.clone_from(&succeeded.cwd);
        }
        match outcome {
            Some(true) => {}
            Some(false) if !failed.has_left => self.join(vec![failed]),
            _ => self.join(vec![succeeded, failed]),
        }
    }

    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, stdin: &Stream) -> Stream {
        // The commands inside a block each see to this themselves.
        let is_block = match pipeline.seq.as_slice() {
            [Command::Compound(CompoundCommand::ForClause(_), _)] => false,
            [Command::Compound(..) | Command::Function(_)] => true,
            _ => false,
        };
        if is_block || self.repeats >= MAX_REPEATS {
            return self.stages(pipeline, stdin);
        }
        let mut others = self.shell.with_other_values(pipeline);
        for cwd in mem::take(&mut self.shell.other_folders) {
            others.push(Shell { cwd, ..self.shell.settled() });
        }
        self.repeats += others.len();
        for other in &mut others {
            let (disturbed, moved) = (self.disturbed, self.moved.clone());
            mem::swap(&mut self.shell, other);
            self.stages(pipeline, stdin);
            mem::swap(&mut self.shell, other);
            // Only one of them really runs.
            (self.disturbed, self.moved, other.has_left) = (disturbed, moved, false);
        }
        let output = self.stages(pipeline, stdin);
        others.iter().for_each(|other| self.shell.admit(other));
        output
    }
}
