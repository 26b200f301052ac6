//! The state of one analysis: an imagined shell, and what has been seen so far.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
    rc::Rc,
};

use brush_parser::ast::CompoundCommand;
use taffrail_model::{DataLoss, Effect, Finding, Stake, text};

use crate::{
    Facts, Scene,
    footprint::nearest_in_unicode,
    orders,
    programs::is_worth_a_question_in_script,
    rules,
    word::{Stream, Word},
};

const MAX_DEPTH: usize = 32;
const MAX_STEPS: usize = 600_000;
const MAX_FINDINGS: usize = 100;
pub(crate) const MAX_WORD: usize = 2000;
const MAX_SCOPE: usize = 20;
pub(crate) const EXCERPT_CHARACTERS: usize = 400;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    #[default]
    Posix,
    PowerShell,
    Cmd,
}

/// What a subshell inherits and cannot change for its parent.
#[derive(Debug, Clone, Default)]
pub(crate) struct Shell {
    /// Unknown after a `cd` to somewhere that cannot be worked out.
    pub cwd: Option<PathBuf>,
    pub earlier_folders: Vec<Option<PathBuf>>,
    pub variables: Rc<HashMap<String, Vec<Word>>>,
    /// What the folder and the variables may be instead, after another arm of a branch.
    pub other_folders: Vec<Option<PathBuf>>,
    pub other_values: Rc<Vec<(String, Vec<Word>)>>,
    /// Whether the present arm has met `exit`, `return`, `break` or `continue`.
    pub has_left: bool,
    pub functions: Rc<HashMap<String, CompoundCommand>>,
    /// On another machine or in a container, where this disk says nothing.
    pub is_remote: bool,
    pub dialect: Dialect,
    /// See the field of this name in `Finding`.
    pub scope: Vec<String>,
    /// The command that is being followed.
    pub excerpt: String,
    /// See the fields of these names in `DataLoss`.
    pub words: Rc<Vec<String>>,
    pub wrapper: Rc<Vec<String>>,
    pub loaders: Vec<String>,
    pub statements: Rc<str>,
    /// The folder on this machine from which a remote command was started.
    pub local_folder: Option<PathBuf>,
    /// What `env` or `sudo` sets for the command.
    pub passed: Vec<String>,
}

impl Shell {
    pub fn set(&mut self, name: &str, value: Vec<Word>) {
        Rc::make_mut(&mut self.variables).insert(name.to_owned(), value);
        if self.other_values.iter().any(|(known, _)| known == name) {
            Rc::make_mut(&mut self.other_values).retain(|(known, _)| known != name);
        }
    }

    fn data_loss(&self, finding: &Finding) -> DataLoss {
        let set =
            self.variables.iter().map(|(name, value)| (name.clone(), text::clip(&Word::joined(value).text, MAX_WORD)));
        let passed =
            self.passed.iter().filter_map(|it| it.split_once('=')).map(|(name, it)| (name.to_owned(), it.to_owned()));
        DataLoss {
            rule: finding.rule.clone(),
            targets: finding.targets.clone(),
            words: self.words.to_vec(),
            variables: set.take(MAX_FINDINGS).chain(passed).collect(),
            folder: if self.is_remote { &self.local_folder } else { &self.cwd }
                .clone()
                .filter(|it| it.to_str().is_some()),
            wrapper: self.wrapper.to_vec(),
            loaders: self.loaders.clone(),
            statements: self.statements.to_string(),
        }
    }

    pub fn set_arguments(&mut self, arguments: &[Word]) {
        self.set("@", arguments.to_vec());
    }
}

/// What a call does, whether or not it is risky. Standing orders are held against this.
#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub commands: Vec<Vec<String>>,
    pub changed: Vec<PathBuf>,
    /// Those of the changed paths that go away.
    pub removed: Vec<PathBuf>,
    /// Whether it also writes somewhere that cannot be worked out.
    pub changes_unknown: bool,
    pub read: Vec<PathBuf>,
    /// By-products that it clears away, which no finding or order is about.
    pub cleared: Vec<PathBuf>,
    /// See the fields of these names in `Footprint`.
    pub mentioned: Vec<PathBuf>,
    pub endangered: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// Whether a program may not be the one that its name suggests, or some of the text could not be read.
    pub is_murky: bool,
}

pub(crate) struct Walk<'a> {
    pub scene: &'a Scene,
    pub facts: &'a dyn Facts,
    pub shell: Shell,
    pub trace: Trace,
    /// Whether something earlier in the call may have changed the disk or the repository.
    pub disturbed: bool,
    /// Paths that the call itself creates.
    pub fresh: HashSet<PathBuf>,
    /// Destinations, with what was moved there.
    pub moved: Vec<(PathBuf, Word)>,
    pub written: HashMap<PathBuf, Stream>,
    /// Inside text that is only probably shell, so that a syntax error is no reason to ask.
    pub is_lenient: bool,
    /// Inside a script file, the words that it was started with.
    pub script_arguments: Option<Vec<Word>>,
    /// The addresses that have been fetched. Decoded text stands as an unknown one.
    pub downloads: Vec<String>,
    pub followed_scripts: HashSet<(PathBuf, String)>,
    /// The checks of the tickets that the call itself creates.
    pub new_checks: Vec<Word>,
    pub findings: Vec<Finding>,
    pub data_losses: Vec<DataLoss>,
    /// The latest command that printed a `.env` file.
    pub read_env_file: Option<String>,
    /// How often a command has been followed again, with another folder or value.
    pub repeats: usize,
    depth: usize,
    steps: usize,
}

impl<'a> Walk<'a> {
    pub fn new(scene: &'a Scene, facts: &'a dyn Facts) -> Self {
        Self {
            scene,
            facts,
            shell: Shell { cwd: Some(scene.cwd.clone()), ..Shell::default() },
            trace: Trace::default(),
            disturbed: false,
            fresh: HashSet::new(),
            moved: vec![],
            written: HashMap::new(),
            is_lenient: false,
            script_arguments: None,
            downloads: vec![],
            followed_scripts: HashSet::new(),
            new_checks: vec![],
            findings: vec![],
            data_losses: vec![],
            read_env_file: None,
            repeats: 0,
            depth: 0,
            steps: 0,
        }
    }

    /// Runs `work` one level deeper, unless the call is too deep or too long to follow.
    pub fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        if self.depth >= MAX_DEPTH || self.steps > MAX_STEPS {
            self.steps = MAX_STEPS;
            self.record(rules::unreadable("nests or repeats too much to follow"));
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Runs `work` in a child shell, whose folder and variables are forgotten afterwards.
    pub fn subshell<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let parent = self.shell.clone();
        let result = self.nested(work);
        self.shell = parent;
        result
    }

    /// Records a finding of a rule in `rules/coded-*.toml`.
    pub fn flag(&mut self, rule: &str, targets: Vec<String>, stake: Option<Stake>) {
        self.record(Finding { stake, ..rules::coded(rule, targets) });
    }

    pub fn record(&mut self, mut finding: Finding) {
        if self.shell.is_remote {
            finding.stake = None;
        }
        finding.is_in_script = self.script_arguments.is_some();
        if finding.is_in_script && !is_worth_a_question_in_script(&finding) {
            return;
        }
        if finding.effect == Effect::DestroyData && self.data_losses.len() < MAX_FINDINGS {
            self.data_losses.push(self.shell.data_loss(&finding));
        }
        finding.scope.extend(self.shell.scope.iter().map(|it| text::clip(it, EXCERPT_CHARACTERS)));
        finding.excerpt.clone_from(&self.shell.excerpt);
        finding.unprovable |= self.disturbed;
        let is_full = self.findings.len() >= MAX_FINDINGS;
        let twin = self
            .findings
            .iter_mut()
            .find(|known| known.rule == finding.rule && (is_full || can_merge(known, &finding)));
        match twin {
            Some(known) => merge(known, finding),
            None => self.findings.push(finding),
        }
    }

    pub fn finish(mut self) -> Vec<Finding> {
        for finding in &mut self.findings {
            if let Some(Stake::Files { paths } | Stake::Moved { paths }) = &mut finding.stake {
                paths.iter_mut().for_each(|path| *path = nearest_in_unicode(path).to_owned());
            }
            let mut seen = HashSet::new();
            finding.targets.retain(|target| seen.insert(target.clone()));
            finding.scope.sort();
            finding.scope.dedup();
            // An unknown word keeps it from being granted.
            if finding.scope.len() > MAX_SCOPE {
                finding.scope = vec!["$(…)".to_owned()];
            }
            if !finding.targets.is_empty() {
                finding.action = format!("{}: {}", finding.action, text::clip(&text::list(&finding.targets, 4), 240));
            }
        }
        let broken = orders::broken(&self.trace, &self.findings, self.scene, self.facts);
        self.findings.extend(broken);
        self.findings
    }
}

fn can_merge(one: &Finding, other: &Finding) -> bool {
    one.stake == other.stake
        || matches!((&one.stake, &other.stake), (Some(Stake::Files { .. }), Some(Stake::Files { .. })))
}

fn merge(known: &mut Finding, other: Finding) {
    known.targets.extend(other.targets);
    known.scope.extend(other.scope);
    known.is_in_script &= other.is_in_script;
    known.unprovable |= other.unprovable;
    match (&mut known.stake, other.stake) {
        (Some(Stake::Files { paths }), Some(Stake::Files { paths: more })) => paths.extend(more),
        (ours, theirs) if *ours != theirs => (known.unprovable, known.is_partial) = (true, true),
        _ => {}
    }
}
