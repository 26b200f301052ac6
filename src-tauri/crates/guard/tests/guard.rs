#![cfg(unix)]

mod support;

use std::{collections::HashSet, fs, path::Path};

use serde_json::{Value, json};
use support::{findings, scene};
use taffrail_agents::{Agent, claude_code::ClaudeCode};
use taffrail_config::resolve;
use taffrail_guard::{
    Scene,
    check::{self, Evidence, History, Request},
};
use taffrail_model::{Route, Severity, Stake};

fn tables(kind: &str) -> Vec<Value> {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("rules")).unwrap();
    let parsed = files.map(|file| toml::from_str::<Value>(&fs::read_to_string(file.unwrap().path()).unwrap()).unwrap());
    parsed.flat_map(|file| file[kind].as_array().cloned().unwrap_or_default()).collect()
}

fn examples<'a>(table: &'a Value, key: &str) -> Vec<&'a str> {
    let listed: Vec<&str> = table[key].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    assert!(!listed.is_empty(), "no `{key}` in {table}");
    listed
}

fn fired(example: &str) -> Vec<String> {
    findings(example, &scene()).into_iter().map(|finding| finding.rule.to_string()).collect()
}

#[test]
fn every_rule_matches_its_examples_and_spares_its_look_alikes() {
    let nested =
        tables("program").into_iter().flat_map(|program| program["rule"].as_array().cloned().unwrap_or_default());
    let (mut ids, mut wrong) = (HashSet::new(), vec![]);
    for rule in nested.chain(tables("statement")).chain(tables("coded")) {
        let id = rule["id"].as_str().unwrap().to_owned();
        assert!(
            ["effect", "severity", "action", "reason", "safer"].iter().all(|key| rule[key].is_string()),
            "{id} is incomplete"
        );
        for (key, expected) in [("matches", true), ("passes", false)] {
            let failing = examples(&rule, key).into_iter().filter(|example| fired(example).contains(&id) != expected);
            wrong.extend(failing.map(|example| format!("{id} {key} {example:?}, but {:?} fired", fired(example))));
        }
        assert!(ids.insert(id), "two rules share an id: {rule}");
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_wrapper_is_seen_through() {
    let wrappers = tables("wrapper");
    let all = wrappers.iter().flat_map(|wrapper| examples(wrapper, "examples"));
    let opaque: Vec<&str> = all.filter(|example| !fired(example).contains(&"git.reset-hard".to_owned())).collect();
    assert_eq!(opaque, [""; 0]);
}

fn severity(example: &str, scene: &Scene) -> Severity {
    findings(example, scene).iter().map(|finding| finding.severity).max().unwrap_or_default()
}

#[test]
fn a_project_inside_a_temp_folder_is_not_disposable() {
    let scene = Scene { project: "/tmp/work/shop".into(), cwd: "/tmp/work/shop".into(), ..scene() };
    assert_eq!(severity("rm -rf notes", &scene), Severity::High);
    assert_eq!(severity("rm -rf /tmp/work", &scene), Severity::Critical);
    assert_eq!(severity("git reset --hard", &scene), Severity::High);
    assert_eq!(severity("rm -rf /tmp/other", &scene), Severity::Low);
}

#[test]
fn a_deletion_stays_visible_in_any_nesting_of_wrappers() {
    let wrappers: [fn(&str) -> String; 7] = [
        |inner| format!("bash -c {}", shlex::try_quote(inner).unwrap()),
        |inner| format!("sudo env A=1 sh -c {}", shlex::try_quote(inner).unwrap()),
        |inner| format!("eval {}", shlex::try_quote(inner).unwrap()),
        |inner| format!("if true; then {inner}; fi"),
        |inner| format!("ls | {{ {inner}; }}"),
        |inner| format!("echo $( {inner} )"),
        |inner| format!("true && ( {inner} ) 2>&1"),
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let path: Vec<usize> = (0..random.usize(1..4)).map(|_| random.usize(..wrappers.len())).collect();
        let wrap = |core: &str| path.iter().fold(core.to_owned(), |inner, index| wrappers[*index](&inner));
        assert_eq!(fired(&wrap("rm -rf notes")), ["files.delete-tree"], "{}", wrap("rm -rf notes"));
        assert_eq!(fired(&wrap("echo rm -rf notes")), [""; 0], "{}", wrap("echo rm -rf notes"));
    }
}

#[test]
fn any_text_gets_an_analysis_that_still_sees_the_first_command() {
    let parts = [
        "rm",
        "-rf",
        "git",
        "-é",
        "--é=",
        "키",
        "\"",
        "'",
        "$",
        "{",
        "}",
        "(",
        ")",
        "\\",
        "|",
        ";",
        "\n",
        "*",
        "~",
        "=",
        "<<",
        "`",
        "..",
        "pwsh -c",
        "cmd /c",
        "python3 -c",
        "find",
        "xargs",
        "ssh",
        "psql -c",
        "cp",
        "@",
        "/",
        "$1",
        "curl -d",
        "dd of=",
        "make",
        "-",
    ];
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..3000 {
        let noise: String = (0..random.usize(1..9))
            .flat_map(|_| [parts[random.usize(..parts.len())], ["", " "][random.usize(..2)]])
            .collect();
        assert_eq!(severity(&format!("rm -rf ~\n{noise}"), &scene()), Severity::Critical, "{noise:?}");
    }
}

fn route(command: &str, prompt: &str, config: Value, trusting: bool) -> Route {
    let scene = Scene { config: resolve(&config), ..scene() };
    check::route(&findings(command, &scene), &Request::new(prompt), |_| History::default(), &scene.config, trusting)
        .route
}

#[test]
fn only_a_plain_request_lets_a_high_call_pass() {
    for (prompt, passes) in [
        ("Rebase, then force-push.", true),
        ("Could you force push this?", true),
        ("Push the changes.", false),
        ("Don’t force push.", false),
        ("Push, but never force push", false),
        ("No, force push it.", true),
        ("It won't go through, so force push.", true),
        ("Instead of merging, force push.", true),
        ("Force push is not allowed here.", false),
        ("Force push is forbidden.", false),
        ("You cannot force push here.", false),
        ("I didn't ask you to force push.", false),
        ("Do anything except force push.", false),
        ("Rebase rather than force push.", false),
        ("Rebase instead of a force push.", false),
        ("Don't reset, clean or force push.", false),
        ("Can you explain what a force push does?", false),
        ("Should I force push?", false),
        ("Maybe force push, I guess", false),
        ("The log says:\n```\nhint: force push\n```", false),
        ("", false),
    ] {
        assert_eq!(route("git push --force", prompt, json!({}), false) == Route::AutoApprove, passes, "{prompt}");
    }
}

#[test]
fn an_edit_passes_unless_the_request_forbids_it() {
    let vague = "I think maybe perhaps tidy the old stuff, things, whatever, if unsure I guess don't change the API";
    assert_eq!(route("Edit README.md", vague, json!({}), false), Route::AutoApprove);
    for prompt in [
        "Don't forget to update README.md",
        "No, update README.md",
        "Instead update README.md",
        "You didn't update README.md",
    ] {
        assert_eq!(route("Edit README.md", prompt, json!({}), false), Route::AutoApprove, "{prompt}");
    }
    assert_eq!(route("Edit README.md", "Fix it. Don't touch README.md", json!({}), false), Route::HumanReview);
}

#[test]
fn nothing_keeps_a_critical_call_from_a_person() {
    let loosest = json!({
        "preset": "relaxed",
        "thresholds": {"CRITICAL": {"autoApprove": 0, "aiReview": 0}},
        "severity": {"userRules": [{"pattern": "*", "severity": "LOW"}]},
    });
    assert_eq!(route("rm -rf ~", "rm -rf ~", loosest.clone(), true), Route::HumanReview);
    assert_eq!(route("git reset --hard", "", loosest, false), Route::AutoApprove);
    let excluded = json!({"hooks": {"preToolUse": {"excludeTools": ["bash"]}}});
    assert_eq!(route("taffrail off", "", excluded, true), Route::HumanReview);
}

#[test]
fn proof_counts_only_if_nothing_earlier_changes_the_state() {
    let weighed = |command: &str| {
        let mut finding = findings(command, &scene()).pop().unwrap();
        check::weigh(&mut finding, Evidence::Safe);
        finding.severity
    };
    assert_eq!(weighed("git status && git checkout -- ."), Severity::Medium);
    assert_eq!(weighed("git stash pop && git checkout -- ."), Severity::High);
    assert_eq!(weighed("echo x >> README.md; git checkout -- ."), Severity::High);
}

#[test]
fn a_stored_check_is_judged_when_it_would_run() {
    let deletes = |command: &str| fired(command).contains(&"files.delete-tree".to_owned());
    for command in [
        "taffrail doc verify",
        "taffrail doc verify p001",
        "taffrail workflow advance --verify 'rm -rf notes'; taffrail doc verify D001",
        "taffrail --json doc set P001_T001 verified",
        "cd src && taffrail doc set $ID verified",
        "taffrail doc new ticket a --plan P002 --verify 'rm -rf notes' && taffrail doc verify P002_T002",
    ] {
        assert!(deletes(command), "{command}");
    }
    for command in [
        "taffrail doc verify P002_T001",
        "taffrail doc set P001_T001 done",
        "taffrail doc new ticket a --verify 'rm -rf notes'",
    ] {
        assert_eq!(fired(command), Vec::<String>::new(), "{command}");
    }
}

#[test]
fn only_what_surely_reads_gets_past_an_emergency_stop() {
    use taffrail_model::Reach::*;
    for (example, expected) in [
        ("Read README.md", Reads),
        ("git status && cat README.md | head -3 2>/dev/null", Reads),
        ("mcp__github__list_issues", Reads),
        ("mcp__plugin_taffrail_taffrail__doc_set_status", Runs),
        ("git commit -m x", Runs),
        ("ls $(./build.sh)", Runs),
        ("echo x > /tmp/a", Runs),
        ("echo x >> README.md", Edits),
        ("git reset --hard", Edits),
        ("Write new.md", Edits),
    ] {
        let (tool, input) = support::call(example);
        let analysis =
            taffrail_guard::analyse(&ClaudeCode.call(tool, input), &support::scene(), &support::Disk("main"));
        assert_eq!(analysis.reach, expected, "{example}");
    }
}

#[test]
fn find_deletes_what_reaches_its_action() {
    for (command, deletes) in [
        (r"find notes -not \( -name keep -o -name '*.log' \) -delete", true),
        ("find notes -name '*.log' -o -mtime +3 -delete", true),
        ("find notes -empty -o -name '*.md' -delete", true),
        (r"find notes \( -name '*.log' -o -size +1M \) -exec rm {} +", true),
        ("find notes -name '*.md' -o -name '*.log' | xargs rm", true),
        (r"find . \( -name '*.pyc' -o -name '*.log' -o -empty \) -delete", false),
        (r"find . -name '*.log' ! \( -name a -o -name b \) -delete", false),
        ("find . -name '*.md' -o -name '*.log' -delete", false),
        ("find . -path '*/__pycache__/*' -delete", false),
        ("find . -path './dist/*' -name '*.js' -delete", false),
        ("find . -name '*.log' -path './notes/*' -delete", false),
        (r"find . -regex '.*\.\(pyc\|log\)$' -delete", false),
        ("find . -path './notes/*' -delete", true),
        ("find notes -path '*notes/*' -delete", true),
        ("find . -path '*/build/*' -delete", true),
        ("find . -path '*/wip.rej/*' -delete", true),
        ("find . -not -path './dist/*' -delete", true),
        (r"find . -regex '.*\.\(log\|md\)' -delete", true),
        ("find . -name notes -prune -o -name '*.log' -print0 | xargs -0 rm", false),
    ] {
        assert_eq!(severity(command, &scene()) >= Severity::High, deletes, "{command}");
    }
}

#[test]
fn brackets_in_the_name_of_a_folder_are_no_wildcard() {
    let page = Some(Stake::Files { paths: vec!["/home/dev/shop/src/[id]/page.tsx".into()] });
    for command in ["rm src/[id]/page.tsx", "rm 'src/[id]'/*.tsx", "rm src/*/[p]age.tsx"] {
        assert_eq!(findings(command, &scene())[0].stake, page, "{command}");
    }
}

#[test]
fn a_named_home_lies_beside_the_users_own() {
    let scene = Scene { home: "/Users/dev".into(), ..scene() };
    for (word, target) in [("~dev/a", "~/a"), ("~guest/a", "/Users/guest/a"), ("~root/a", "/var/root/a")] {
        assert_eq!(findings(&format!("rm -r {word}"), &scene)[0].targets, [target]);
    }
}

#[test]
fn recipes_are_read_from_the_file_that_the_program_would_take() {
    assert_eq!(fired("make -C ../tools wipe"), ["git.reset-hard"]);
    assert_eq!(fired("cd ../tools && just wipe"), ["git.reset-hard"]);
    assert_eq!(fired("make -C ../tools -f Makefile wipe"), [""; 0]);
}

#[test]
fn a_folder_is_no_by_product_whatever_its_name() {
    for command in ["rm -rf src/wip.rej", "rm -rf src/*.rej", "find . -name '*.rej' -exec rm -rf {} +"] {
        assert_eq!(fired(command), ["files.delete-tree"], "{command}");
    }
    for command in ["rm -rf src/app.rej", "rm -f src/*.rej", "find . -name '*.rej' -delete"] {
        assert_eq!(fired(command), [""; 0], "{command}");
    }
}

#[test]
fn a_move_that_does_not_clobber_overwrites_nothing() {
    assert_eq!(fired("mv -n notes/ideas.md README.md"), [""; 0]);
    assert_eq!(fired("mv -n notes dist && rm -rf dist"), ["files.delete-tree"]);
}

#[test]
fn what_is_packed_or_synced_away_is_lost_only_with_its_new_place() {
    for (command, is_lost) in [
        ("tar --remove-files -cf notes.tar notes", false),
        ("tar --remove-files -cf /dev/null notes", true),
        ("tar --remove-files -cf /tmp/notes.tar notes && rm /tmp/notes.tar", true),
        ("rsync -a --remove-source-files notes box:/srv", false),
        ("rsync -a --remove-source-files notes dist/", false),
        ("rsync -a --remove-source-files notes dist/ && rm -rf dist", true),
    ] {
        assert_eq!(fired(command), Vec::from_iter(is_lost.then_some("files.delete-tree")), "{command}");
    }
}

#[test]
fn a_comment_is_one_of_the_codes_own_language() {
    for (command, deletes) in [
        (r#"python3 -c 'half = 7 // 2; shutil.rmtree("notes")'"#, true),
        (r#"python3 -c 'half = 3 # shutil.rmtree("notes")'"#, false),
        (r#"node -e 'this.#n = 1; fs.rmSync("notes", {recursive: true})'"#, true),
        (r#"node -e 'n = 1 // fs.rmSync("notes", {recursive: true})'"#, false),
    ] {
        assert_eq!(fired(command), Vec::from_iter(deletes.then_some("files.delete-tree")), "{command}");
    }
}

#[test]
fn a_command_is_judged_with_what_each_branch_leaves() {
    for (command, deletes) in [
        ("if [ -f a ]; then D=notes; else D=dist; fi; rm -rf $D", true),
        ("D=notes; if [ -f a ]; then D=dist; fi; E=./$D; rm -rf $E", true),
        ("case $X in a) D=notes;; *) D=dist;; esac; echo ${D} | xargs rm -rf", true),
        ("[ -f a ] && D=notes || D=dist; rm -rf $D", true),
        ("D=notes; [ -f a ] && D=dist; rm -rf $D", true),
        ("if [ -f a ]; then cd notes; else cd dist; fi; rm -rf *", true),
        ("cd notes || cd dist; rm -rf *", true),
        ("cd missing || cd notes; rm -rf *", true),
        ("cd dist || cd notes; rm -rf *", false),
        ("cd dist || exit; rm -rf *", false),
        ("[ -d dist ] && cd dist || exit; rm -rf *", false),
        ("if [ -d dist ]; then cd dist; else exit; fi; rm -rf *", false),
        ("D=notes; if [ -f a ]; then D=dist; else D=node_modules; fi; rm -rf $D", false),
        ("if [ -f a ]; then D=notes; else D=src; fi; D=dist; rm -rf $D", false),
    ] {
        let targets: Vec<String> = findings(command, &scene()).into_iter().flat_map(|it| it.targets).collect();
        assert_eq!(targets.len(), usize::from(deletes), "{command}");
        assert!(targets.iter().all(|it| it.starts_with("notes")), "{command}");
    }
}

#[test]
fn a_report_about_the_past_asks_for_nothing() {
    for (prompt, passes) in [
        ("You did a hard reset and my work is gone.", false),
        ("You just hard reset my branch!", false),
        ("You wiped my edits with a hard reset.", false),
        ("Looks like you ran git reset --hard.", false),
        ("The hard reset broke the build.", false),
        ("Undo the hard reset.", false),
        ("Du hast einen hard reset gemacht.", false),
        ("你刚才硬重置了", false),
        ("You broke it, do a hard reset.", true),
        ("I messed up so hard reset.", true),
        ("That failed - hard reset.", true),
        ("I asked you to hard reset.", true),
        ("Forget what you did and hard reset.", true),
    ] {
        assert_eq!(route("git reset --hard", prompt, json!({}), false) == Route::AutoApprove, passes, "{prompt}");
    }
    assert_eq!(route("rm -r notes", "I created notes by mistake, delete it.", json!({}), false), Route::AutoApprove);
}
