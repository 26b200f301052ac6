//! Holding calls against standing orders.

use std::path::{Path, PathBuf};

use crate::{
    Facts, Scene,
    args::{Args, split_options},
    programs::git::{GLOBAL_VALUE_FLAGS, pushed_branch},
    walk::Trace,
    word::Word,
};

use taffrail_model::{Effect, Finding, Forbidden, Order, Severity};

pub(crate) fn broken(trace: &Trace, findings: &[Finding], scene: &Scene, facts: &dyn Facts) -> Vec<Finding> {
    let relative = |paths: &[PathBuf], except: &[Forbidden]| -> Vec<PathBuf> {
        let is_excepted =
            |path: &PathBuf| except.iter().any(|it| matches!(it, Forbidden::Path { pattern } if covers(pattern, path)));
        paths.iter().map(|path| PathBuf::from(scene.show(path))).filter(|path| !is_excepted(path)).collect()
    };
    let is_broken = |forbidden: &Forbidden, except: &[Forbidden]| match forbidden {
        Forbidden::Path { pattern } => {
            relative(&trace.changed, except).iter().any(|path| covers(pattern, path) || holds(path, pattern))
        }
        Forbidden::Read { pattern } => relative(&trace.read, except).iter().any(|path| covers(pattern, path)),
        Forbidden::Topic { words } => relative(&trace.changed, except).iter().any(|path| is_about(words, path)),
        Forbidden::Command { words } => {
            let removes = |pattern: &str| {
                relative(&trace.removed, except).iter().any(|path| covers(pattern, path) || holds(path, pattern))
            };
            let is_run = |words: &[String], argv: &[String]| {
                runs(words, argv) || script_in(argv).is_some_and(|it| runs(words, &it))
            };
            let is_excepted = |argv: &[String]| {
                except.iter().any(|it| matches!(it, Forbidden::Command { words } if is_run(words, argv)))
            };
            trace.commands.iter().any(|argv| is_run(words, argv) && !is_excepted(argv))
                || matches!(words.as_slice(), [program, pattern] if program == "rm" && removes(pattern))
        }
        Forbidden::Finding { rule, targets } => findings
            .iter()
            .any(|finding| finding.rule == *rule && targets.iter().all(|target| finding.targets.contains(target))),
        Forbidden::Branch { verb, branch } => {
            let is_file = |name: &str| facts.kind(&scene.cwd.join(name)).is_some() && name != branch;
            let changed = changed_branches(&trace.commands, verb, || facts.branch(&scene.cwd), is_file);
            changed.iter().any(|changed| covers_branch(changed, branch) || covers_branch(branch, changed))
        }
    };
    let is_here = |Order { limits, .. }: &Order| {
        let is_in = |folder: &PathBuf| {
            let mut places = [&scene.cwd].into_iter().chain(&trace.folders).chain(&trace.changed).chain(&trace.read);
            places.any(|path| path.starts_with(scene.project.join(folder)))
        };
        limits.folder.as_ref().is_none_or(is_in)
            && limits.branch.as_ref().is_none_or(|name| {
                facts.branch(&scene.cwd).is_some_and(|it| it == *name || it.starts_with(&format!("{name}/")))
            })
    };
    let orders = scene
        .policy
        .orders
        .iter()
        .filter(|order| order.forbids.iter().any(|it| is_broken(it, &order.limits.except)) && is_here(order));
    orders
        .map(|order| Finding {
            rule: format!("order.{}", order.id).as_str().into(),
            effect: Effect::BreakOrder,
            severity: Severity::High,
            action: "Breaks a standing order".to_owned(),
            reason: format!("On {} you said: \u{201c}{}\u{201d}", order.said_at.date(), order.words),
            safer: "Follow the order, or ask the user to lift it.".to_owned(),
            unprovable: true,
            denies: order.confirmed,
            ..Finding::default()
        })
        .collect()
}

/// The pattern matches whole components, at any depth, and all that is below them.
fn covers(pattern: &str, path: &Path) -> bool {
    let options = glob::MatchOptions { case_sensitive: false, require_literal_separator: true, ..Default::default() };
    let glob = glob::Pattern::new(&format!("**/{}", pattern.trim_matches('/')));
    glob.is_ok_and(|glob| path.ancestors().any(|part| glob.matches_path_with(part, options)))
}

/// Deleting a folder changes the protected file in it.
fn holds(folder: &Path, pattern: &str) -> bool {
    Path::new(pattern).starts_with(folder)
}

/// Whether the path has all the words, in the singular or the plural.
pub fn is_about(words: &[String], path: &Path) -> bool {
    let parts = crate::tools::identifier_words(&path.to_string_lossy());
    words.iter().all(|word| parts.iter().any(|part| part.trim_end_matches('s') == word.trim_end_matches('s')))
}

fn covers_branch(pattern: &str, branch: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == branch, |start| branch.starts_with(start))
}

/// `bash scripts/deploy.sh` as `deploy.sh`, and `python -m pip` as `pip`.
fn script_in(argv: &[String]) -> Option<Vec<String>> {
    let interpreters = ["bash", "sh", "zsh", "python", "python3", "node", "tsx", "ts-node", "ruby", "php"];
    let (_, words) = argv.split_first().filter(|(program, _)| interpreters.contains(&program.as_str()))?;
    let start = words.iter().position(|word| !word.starts_with('-'))?;
    let only_reads_or_is_inline = words[..start].iter().any(|flag| ["-c", "-e", "-n", "-lc"].contains(&flag.as_str()));
    let name = words[start].rsplit('/').next().filter(|_| !only_reads_or_is_inline)?;
    Some([&[name.to_lowercase()], &words[start + 1..]].concat())
}

/// A first `*` stands for any program, and a later one for any operand.
fn runs(forbidden: &[String], argv: &[String]) -> bool {
    let (Some((wanted, parts)), Some((program, arguments))) = (forbidden.split_first(), argv.split_first()) else {
        return false;
    };
    let is_like = wanted.contains('*') && covers(wanted, Path::new(program));
    if !is_like && ![program.as_str(), program.trim_end_matches('3'), "*"].contains(&wanted.as_str()) {
        return false;
    }
    if matches!(arguments, [only] if only == "--version" || only == "--help") {
        return false;
    }
    // `git stash list` stashes nothing.
    if matches!(arguments, [verb, next, ..] if parts == [verb.clone()] && ["list", "show", "--list"].contains(&next.as_str()))
    {
        return false;
    }
    let args = Args::parse(&arguments.iter().map(Word::literal).collect::<Vec<_>>(), "-m");
    parts.iter().all(|part| match part.as_str() {
        "*" => args.positionals.len() > 1 && !args.has("-r"),
        "--force" | "-f" if parts[0] == "push" => {
            args.has("-f|--force|--force-with-lease") || arguments.iter().any(|it| it.starts_with('+'))
        }
        "./" => args.positionals.iter().any(|word| word == "." || word == "./"),
        "install" => args.positionals.iter().any(|word| word == "install" || word == "i"),
        "-A" => args.has("-A|--all"),
        long if long.starts_with("--") => args.has(long),
        short if short.starts_with('-') => short.chars().skip(1).all(|letter| args.has(&format!("-{letter}"))),
        operand => args.positionals.iter().any(|word| covers(operand, Path::new(&word.text))),
    })
}

/// The branches that `git VERB` would change, following checkouts earlier in the same call.
fn changed_branches(
    commands: &[Vec<String>],
    verb: &str,
    current: impl Fn() -> Option<String>,
    is_file: impl Fn(&str) -> bool,
) -> Vec<String> {
    let (mut changed, mut switched_to) = (vec![], None);
    for argv in commands.iter().filter(|argv| argv[0] == "git") {
        let words: Vec<Word> = argv[1..].iter().map(Word::literal).collect();
        let args = Args::parse(split_options(&words, GLOBAL_VALUE_FLAGS).1, "-m|-o");
        if matches!(args.word(0), "checkout" | "switch") && args.before_dashes.is_none() {
            if args.word(0) == "switch" || args.has("-b|-B") || args.positionals.len() == 2 && !is_file(args.word(1)) {
                switched_to = Some(args.word(1).to_owned());
            }
        } else if args.word(0) == verb && !args.has("--dry-run") {
            let refspecs = if verb == "push" { args.from(2) } else { &[] };
            changed.extend((verb == "push" && args.has("--all|--branches|--mirror")).then(|| "*".to_owned()));
            changed.extend(refspecs.iter().map(|refspec| pushed_branch(&refspec.text).to_owned()));
            if refspecs.is_empty() && !args.has("--tags")
                || refspecs
                    .iter()
                    .any(|refspec| ["HEAD", "@"].contains(&pushed_branch(&refspec.text)) || refspec.text.contains('$'))
            {
                changed.extend(switched_to.clone().or_else(&current));
            }
        }
    }
    changed
}
