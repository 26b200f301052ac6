//! The git commands whose harm depends on the state of the repository.

use std::path::PathBuf;

use taffrail_model::{Finding, Stake};

use crate::{
    FileKind,
    args::{Args, split_options, texts},
    effects::Change,
    rules,
    walk::Walk,
    word::{Stream, Word},
    zones::Zone,
};

pub(crate) const GLOBAL_VALUE_FLAGS: &str = "-C|-c|--git-dir|--work-tree|--namespace|--config-env";
const READ_ONLY: &[&str] =
    &["status", "diff", "log", "show", "rev-parse", "ls-files", "blame", "grep", "describe", "merge-base"];
const MAX_LOOK_BACK: usize = 100;
const TRUNKS: &[&str] = &["main", "master", "trunk", "develop", "production"];

impl Walk<'_> {
    pub(super) fn git(&mut self, words: &[Word]) -> Stream {
        let (options, rest) = split_options(words, GLOBAL_VALUE_FLAGS);
        let options = Args::parse(options, GLOBAL_VALUE_FLAGS);
        for folder in options.values("-C") {
            self.shell.cwd = self.paths(folder).pop();
        }
        let is_elsewhere = |name: &str| self.shell.variables.contains_key(name);
        if options.has("--git-dir|--work-tree") || is_elsewhere("GIT_DIR") || is_elsewhere("GIT_WORK_TREE") {
            self.shell.cwd = None;
        }
        let Some((subcommand, words)) = rest.split_first() else { return Stream::Unknown };
        match subcommand.text.as_str() {
            "rev-parse" if words.iter().any(|word| word == "--show-toplevel") => {
                let in_project = self.shell.cwd.as_ref().is_some_and(|folder| folder.starts_with(&self.scene.project));
                return if in_project { Stream::text(self.scene.project.to_string_lossy()) } else { Stream::Unknown };
            }
            "rev-parse" | "branch" | "symbolic-ref"
                if words.iter().any(|it| it == "--abbrev-ref" || it == "--show-current" || it == "--short") =>
            {
                let names_head = words.iter().all(|word| word.text.starts_with('-') || word == "HEAD");
                let branch = self
                    .shell
                    .cwd
                    .as_ref()
                    .filter(|_| names_head && !self.disturbed_head())
                    .and_then(|it| self.facts.branch(it));
                return branch.map_or(Stream::Unknown, Stream::text);
            }
            "diff" | "log" | "show" => {
                if let Some(file) = Args::parse(words, "--output").value("--output") {
                    self.write(file, Change::Rewrite, &Stream::Unknown);
                }
            }
            "reset" => self.git_reset(&Args::parse(words, "")),
            "checkout" => self.git_checkout(&Args::parse(words, "-b|-B|--orphan")),
            "switch" => self.git_switch(&Args::parse(words, "-c|-C|--create|--force-create|--orphan")),
            "restore" => self.git_restore(&Args::parse(words, "-s|--source")),
            "clean" => self.git_clean(words),
            "stash" => self.git_stash(&Args::parse(words, "-m|--message")),
            "branch" => self.git_branch(&Args::parse(words, "-u|--set-upstream-to|--format|--sort")),
            "push" => self.git_push(&Args::parse(words, "-o|--push-option|--repo")),
            other => self.git_other(other, &Args::parse(words, "-m|-b|--branch|--depth")),
        }
        self.disturbed |= !READ_ONLY.contains(&subcommand.text.as_str());
        Stream::Unknown
    }

    /// Whether an earlier git command of this call had one of these subcommands and passes the test.
    fn ran_before(&self, subcommands: &[&str], test: impl Fn(&Args) -> bool) -> bool {
        let earlier = self.trace.commands.iter().rev().skip(1).take(MAX_LOOK_BACK).filter(|argv| argv[0] == "git");
        earlier.into_iter().any(|argv| {
            let words: Vec<Word> = argv[1..].iter().map(Word::literal).collect();
            let args = Args::parse(split_options(&words, GLOBAL_VALUE_FLAGS).1, "-m");
            subcommands.contains(&args.word(0)) && test(&args)
        })
    }

    fn disturbed_head(&self) -> bool {
        self.ran_before(&["checkout", "switch"], |_| true)
    }

    /// For when an earlier step has handed the untracked files to git, so that they go too.
    fn lose_untracked(&mut self) {
        self.flag_local("git.clean", &[], |folder| Stake::Untracked { folder, arguments: vec!["-d".to_owned()] });
    }

    /// Flags something that happens to the local repository, unless that is itself a throwaway.
    fn flag_local(&mut self, rule: &str, targets: &[Word], stake: impl FnOnce(PathBuf) -> Stake) {
        let folder = self.shell.cwd.clone();
        let is_throwaway = |folder: &PathBuf| match self.scene.zone(&self.facts.real(folder)) {
            Zone::Temp => true,
            // A new folder in the project is a repository of its own only after `git init` or `git clone`.
            _ => folder.ancestors().any(|root| self.fresh.contains(&root.join(".git"))),
        };
        if !folder.as_ref().is_some_and(is_throwaway) {
            let stake = folder.filter(|_| targets.iter().all(Word::is_known)).map(stake);
            self.flag(rule, texts(targets), stake);
        }
    }

    fn discard_edits(&mut self, rule: &str, pathspecs: &[Word], revision: Option<&Word>) {
        let changed: Vec<PathBuf> = pathspecs.iter().filter_map(|word| self.path(word)).collect();
        self.trace.changed.extend(changed);
        let moves_branch = rule == "git.reset-hard";
        if pathspecs.is_empty() && self.ran_before(&["add"], |_| true) && !self.ran_before(&["commit"], |_| true) {
            self.lose_untracked();
        }
        // Paths that cannot be known may be any.
        let pathspecs = if pathspecs.iter().all(Word::is_known) { pathspecs } else { &[] };
        let (pathspec_texts, revision) = (texts(pathspecs), revision.map(|word| word.text.clone()));
        self.flag_local(rule, pathspecs, |folder| Stake::Edits {
            folder,
            pathspecs: pathspec_texts,
            revision,
            moves_branch,
        });
    }

    fn lose_refs(&mut self, rule: &str, prefix: &str, names: &[Word]) {
        let full_names = names.iter().map(|name| format!("{prefix}{}", name.text)).collect();
        self.flag_local(rule, names, |folder| Stake::Refs { folder, names: full_names });
    }

    fn git_reset(&mut self, args: &Args) {
        if args.has_abbreviated("--hard", 4) || args.has("--merge") {
            self.discard_edits("git.reset-hard", &[], args.positionals.first());
        } else if args.has("--keep") {
            self.switch_to(args.positionals.first(), args);
        }
    }

    fn git_checkout(&mut self, args: &Args) {
        if let Some(branch) = args.value("-B") {
            self.lose_refs("git.move-ref", "refs/heads/", std::slice::from_ref(branch));
        }
        let is_path = |word: &Word| {
            word.is_glob || self.path(word).is_some_and(|path| self.facts.kind(&path).is_some()) || word == "."
        };
        let creates_branch = args.has("-b|-B|--orphan|-t|--track");
        let revisions = match (args.before_dashes, args.positionals.as_slice()) {
            (Some(count), _) => count,
            (None, [first, ..]) if is_path(first) && !creates_branch => 0,
            (None, all) if creates_branch => all.len(),
            (None, all) => all.len().min(1),
        };
        let (revision, pathspecs) = args.positionals.split_at(revisions);
        if args.has("--ours|--theirs|-p|--patch") {
            self.discard_edits("git.take-side", pathspecs, revision.first());
        } else if !pathspecs.is_empty() || args.has("--pathspec-from-file") {
            self.discard_edits("git.discard-edits", pathspecs, revision.first());
        } else if args.has("-f") || args.has_abbreviated("--force", 5) {
            self.discard_edits("git.force-switch", &[], revision.first());
        } else {
            self.switch_to(revision.first(), args);
        }
    }

    fn git_switch(&mut self, args: &Args) {
        if let Some(branch) = args.value("-C|--force-create") {
            self.lose_refs("git.move-ref", "refs/heads/", std::slice::from_ref(branch));
        }
        if args.has("-f|--force") || args.has_abbreviated("--discard-changes", 5) {
            self.discard_edits("git.force-switch", &[], args.positionals.first());
        } else {
            self.switch_to(args.positionals.first(), args);
        }
    }

    fn git_restore(&mut self, args: &Args) {
        if args.has("-W|--worktree") || !args.has("-S|--staged") {
            let rule = if args.has("--ours|--theirs|-p|--patch") { "git.take-side" } else { "git.discard-edits" };
            self.discard_edits(rule, &args.positionals, args.value("-s|--source"));
        }
    }

    fn git_clean(&mut self, words: &[Word]) {
        let args = Args::parse(words, "-e|--exclude");
        if args.has("-n|--dry-run|-i|--interactive") {
            return;
        }
        // Rebuilt from the options that were understood, so that the probe's dry run stays one.
        let mut arguments: Vec<String> =
            ["-d", "-x", "-X"].into_iter().filter(|flag| args.has(flag)).map(str::to_owned).collect();
        let forces = words
            .iter()
            .filter(|word| word.text.starts_with('-'))
            .map(|word| word.text.matches('f').count())
            .sum::<usize>();
        arguments.extend((forces > 1).then(|| "-ff".to_owned()));
        arguments.extend(args.values("-e|--exclude").map(|pattern| format!("--exclude={}", pattern.text)));
        arguments.extend(["--".to_owned()].into_iter().chain(texts(&args.positionals)));
        self.flag_local("git.clean", &args.positionals, |folder| Stake::Untracked { folder, arguments });
    }

    fn git_stash(&mut self, args: &Args) {
        let only = match (args.word(0), args.word(1)) {
            ("clear", _) => None,
            ("drop", "") => Some("stash@{0}".to_owned()),
            ("drop", number) if number.parse::<u32>().is_ok() => Some(format!("stash@{{{number}}}")),
            ("drop", name) => Some(name.to_owned()),
            _ => return,
        };
        let stashes = |args: &Args| matches!(args.word(1), "" | "push" | "save");
        if self.ran_before(&["stash"], stashes) {
            self.discard_edits("git.discard-edits", &[], None);
        }
        if self.ran_before(&["stash"], |args| stashes(args) && args.has("-u|-a|--include-untracked|--all")) {
            self.lose_untracked();
        }
        self.flag_local("git.drop-stash", args.from(1), |folder| Stake::Stashes { folder, only });
    }

    fn git_branch(&mut self, args: &Args) {
        let forces = args.has("-f|--force");
        if args.has("-r|--remotes") {
            return;
        }
        if args.has("-D") || args.has("-d|--delete") && forces {
            self.lose_refs("git.delete-branch", "refs/heads/", &args.positionals);
        } else if args.has("-M|-C") || args.has("-m|-c|--move|--copy") && forces {
            self.lose_refs("git.move-ref", "refs/heads/", args.from(args.positionals.len().saturating_sub(1)));
        } else if forces {
            self.lose_refs("git.move-ref", "refs/heads/", args.positionals.get(..1).unwrap_or_default());
        }
    }

    fn git_push(&mut self, args: &Args) {
        if args.has("-n|--dry-run") {
            return;
        }
        let mut refspecs = texts(args.from(1));
        let deletes = args.has("-d|--delete|--prune") || refspecs.iter().any(|refspec| refspec.starts_with(':'));
        let branches: Vec<String> = refspecs.iter().map(|refspec| pushed_branch(refspec).to_owned()).collect();
        let is_current = branches.is_empty() || branches.iter().any(|branch| branch == "HEAD");
        let current = self.shell.cwd.as_ref().filter(|_| is_current).map(|folder| self.facts.branch(folder));
        let known = current.clone().flatten().filter(|_| !self.disturbed_head());
        let to_trunk = branches.iter().chain(&known).any(|branch| TRUNKS.contains(&branch.as_str()));
        let rule = if args.has("-f|--force|--mirror") || refspecs.iter().any(|refspec| refspec.starts_with('+')) {
            "git.force-push"
        } else if deletes {
            "git.delete-remote-branch"
        } else if args.has("--force-with-lease") {
            if to_trunk { "git.force-push" } else { "git.lease-push" }
        } else {
            return self.flag("git.push", branches, None);
        };
        if args.has("-d|--delete") {
            refspecs.iter_mut().for_each(|refspec| refspec.insert(0, ':'));
        }
        let remote = args.positionals.first().map(|word| word.text.clone());
        let mut scope: Vec<String> = remote.iter().map(|remote| format!("remote {remote}")).collect();
        scope.extend(current.map(|branch| format!("branch {}", branch.as_deref().unwrap_or("$(…)"))));
        let sweeping = ["--mirror", "--all", "--tags", "--prune"].into_iter().filter(|flag| args.has(flag));
        scope.extend(sweeping.map(str::to_owned));
        let stake = self.shell.cwd.clone().map(|folder| Stake::Pushed { folder, remote, refspecs });
        self.record(Finding { stake, scope, ..rules::coded(rule, branches) });
    }

    /// Without force, git refuses to lose anything but ignored files.
    fn remove_worktree(&mut self, word: &Word, forces: bool) {
        let is_worktree = |folder: &PathBuf| self.facts.kind(&folder.join(".git")) == Some(FileKind::File);
        match self
            .path(word)
            .map(|folder| self.facts.real(&folder))
            .filter(is_worktree)
            .filter(|_| !self.shell.is_remote)
        {
            Some(folder) if !forces => self.trace.endangered.push(folder),
            Some(folder) if self.scene.zone(&folder) != Zone::Temp => {
                let (shown, names) = (vec![self.scene.show(&folder)], vec!["HEAD".to_owned()]);
                self.trace.changed.push(folder.clone());
                self.trace.removed.push(folder.clone());
                self.flag("git.remove-worktree", shown.clone(), Some(Stake::Files { paths: vec![folder.clone()] }));
                // A detached head's commits go with it.
                if self.facts.branch(&folder).is_none() {
                    self.flag("git.remove-worktree", shown, Some(Stake::Refs { folder, names }));
                }
            }
            _ if forces => self.delete(word, true),
            _ => {}
        }
    }

    fn git_other(&mut self, subcommand: &str, args: &Args) {
        if matches!(subcommand, "rm" | "mv") && !args.has("--cached|-n|--dry-run") {
            let sources = args.positionals.iter().rev().skip(usize::from(subcommand == "mv"));
            self.trace.removed.extend(sources.flat_map(|word| self.paths(word)).collect::<Vec<_>>());
        }
        match subcommand {
            "tag" if args.has("-d|--delete") => self.lose_refs("git.move-ref", "refs/tags/", &args.positionals),
            "update-ref" if args.has("-d") => {
                self.lose_refs("git.delete-branch", "", args.positionals.get(..1).unwrap_or_default())
            }
            "update-ref" => self.lose_refs("git.move-ref", "", args.positionals.get(..1).unwrap_or_default()),
            "worktree" if args.word(0) == "remove" => {
                args.from(1).iter().for_each(|worktree| self.remove_worktree(worktree, args.has("-f|--force")))
            }
            "merge" | "rebase" | "cherry-pick" | "revert" | "am" if args.has("--abort|--skip") => {
                self.discard_edits("git.take-side", &[], None)
            }
            "merge" | "rebase" | "cherry-pick" | "revert" => self.apply_commits(subcommand, &args.positionals),
            "apply" if args.has("--check|--stat|--numstat|--summary|--cached") => {}
            "apply" | "checkout-index" => self.edit_here(),
            "read-tree" if args.has("-u") => self.edit_here(),
            "rm" if args.has("--cached|-n|--dry-run") => {}
            "rm" if args.has("-f|--force") => {
                let pathspecs = texts(&args.positionals);
                self.trace
                    .changed
                    .extend(args.positionals.iter().flat_map(|word| self.paths(word)).collect::<Vec<_>>());
                self.flag_local("git.force-remove", &args.positionals, |folder| Stake::Tracked { folder, pathspecs });
            }
            // Without force, git itself refuses to lose anything here.
            "rm" | "mv" => args.positionals.iter().for_each(|word| self.write(word, Change::Edit, &Stream::Unknown)),
            "init" | "clone" => {
                let given = args.from(usize::from(subcommand == "clone")).first();
                let folder = given
                    .map_or_else(|| self.shell.cwd.clone().filter(|_| subcommand == "init"), |word| self.path(word));
                if let Some(folder) = folder.filter(|folder| self.facts.kind(folder).is_none()) {
                    self.fresh.extend([folder.join(".git"), folder]);
                }
            }
            _ => {}
        }
    }
}

/// The branch on the remote that a refspec changes.
pub(crate) fn pushed_branch(refspec: &str) -> &str {
    refspec.rsplit(':').next().unwrap_or(refspec).trim_start_matches('+').trim_start_matches("refs/heads/")
}
