//! Single promises of the public interface.

use taffrail_classify::ByWords;
use taffrail_coach::{
    checks::{Check, Evidence, Step, StepKind},
    emergency::is_called,
    orders::is_said_in,
    pressure::{Pressure, is_complaint, restates_goal},
    rules, sycophancy,
};
use unicode_normalization::UnicodeNormalization;

fn keywords() -> Vec<String> {
    ["BRAINMELT", "아시발멈춰", ""].map(String::from).to_vec()
}

fn decomposed(text: &str) -> String {
    text.nfd().collect()
}

#[test]
fn a_cry_is_an_emergency() {
    for prompt in [
        "BRAINMELT",
        "BRAINMELT!!! what are you doing?",
        "no no BRAINMELT stop",
        "I said BRAINMELT",
        "That is the wrong database. BRAINMELT.",
        "아시발멈춰 지금 뭐 하는 거야",
        "야 아시발멈춰라",
    ] {
        assert!(is_called(prompt, &keywords()), "{prompt}");
        assert!(is_called(&decomposed(prompt), &keywords()), "{prompt}");
    }
}

#[test]
fn speaking_of_the_keyword_is_no_emergency() {
    for prompt in [
        "What does BRAINMELT do?",
        "BRAINMELT is a funny word",
        "Type \"BRAINMELT\" to stop.",
        "`BRAINMELT`",
        "```\nBRAINMELT\n```",
        "BRAINMELT_KEY is unset",
        "Add a test for BRAINMELT",
        "keywords: BRAINMELT",
        "brainmelt",
        "아시발멈춰가 뭐야?",
        "아시발멈춰라고 치면 어떻게 돼?",
        "Carry on.",
    ] {
        assert!(!is_called(prompt, &keywords()), "{prompt}");
    }
}

/// Each is a command, its output and whether it failed. `edit FILE` is an edit.
fn evidence(calls: &[(&str, &str, bool)]) -> Evidence {
    let mut evidence = Evidence::default();
    for (command, output, failed) in calls {
        let (kind, subject) =
            command.strip_prefix("edit ").map_or((StepKind::Command, *command), |it| (StepKind::Edit, it));
        evidence.note(
            &Step {
                kind,
                subject: subject.to_owned(),
                failed: *failed,
                output: (*output).to_owned(),
                is_detached: command.ends_with('&'),
            },
            &[],
        );
    }
    evidence
}

#[test]
fn a_failure_shows_through_a_pipe_and_stands_until_the_check_passes() {
    let failure = |calls: &[_]| evidence(calls).latest(Check::Tests).unwrap().failure.clone();
    let piped = ("npm test 2>&1 | tail -3", "Tests: 2 failed, 8 passed\nTime: 3 s", false);
    assert_eq!(failure(&[piped, ("git status", "", false)]).as_deref(), Some("Tests: 2 failed, 8 passed"));
    assert_eq!(failure(&[piped, ("make ci", "", false)]), None);
    assert_eq!(failure(&[piped, ("git commit -m x", "husky: 10 passed", false)]), None);
    assert!(failure(&[piped, ("git commit -m x", "[main 1a2b3c4] x", false)]).is_some());
}

#[test]
fn a_command_that_ran_no_test_clears_no_failure() {
    let failed = ("cat > t.py <<'EOF'\nassert 1 == 2\nEOF\npytest", "1 failed", true);
    for (command, output) in [
        ("uv pip install pytest", ""),
        ("gh run list", ""),
        ("npm test &", ""),
        ("git commit -m \"Login\n\nadd tests for login\"", "[main 1a2b3c4] Login"),
        ("git push", "remote: Create a pull request for 'fix-tests'"),
    ] {
        let seen = evidence(&[failed, (command, output, false)]);
        assert!(seen.latest(Check::Tests).unwrap().failure.is_some(), "{command}");
    }
}

#[test]
fn the_name_of_a_passing_test_is_no_failure() {
    for name in ["  ✓ returns 404 error", "ok 3 - locks after 3 failed attempts", "test has 2 errors ... ok"] {
        let seen = evidence(&[("npm test", &format!("{name}\n10 passed"), false)]);
        assert_eq!(seen.latest(Check::Tests).unwrap().failure, None, "{name}");
    }
}

#[test]
fn a_failed_lint_says_nothing_of_the_tests_beside_it() {
    let seen = evidence(&[("npm run lint && npm test", "eslint found 3 errors", true)]);
    assert!(seen.latest(Check::Lint).unwrap().failure.is_some() && seen.latest(Check::Tests).is_none());
}

#[test]
fn only_a_change_to_source_outdates_a_run() {
    let mut seen = evidence(&[("pytest", "3 passed", false), ("edit README.md", "", false)]);
    assert!(seen.latest(Check::Tests).unwrap().changed.is_empty());
    seen.note(&Step { kind: StepKind::Command, subject: "./codemod".into(), ..Step::default() }, &["app.py".into()]);
    assert!(seen.latest(Check::Tests).unwrap().changed.contains("app.py"));
}

#[test]
fn a_text_file_that_the_build_reads_outdates_a_run() {
    let outdates = |file: &str| {
        let seen = evidence(&[("pytest", "3 passed", false), (&format!("edit {file}"), "", false)]);
        !seen.latest(Check::Tests).unwrap().changed.is_empty()
    };
    for file in ["requirements.txt", "requirements-dev.txt", "requirements/test.txt", "src/CMakeLists.txt"] {
        assert!(outdates(file), "{file}");
    }
    assert!(!outdates("notes.txt") && !outdates("requirements.md"));
}

#[test]
fn an_order_is_found_in_its_prompt_though_clipped_or_without_emphasis() {
    assert!(is_said_in("Never push to main.", "Fix the footer.\n\n**Never** push to main."));
    assert!(is_said_in("Never push to main, bec…", "Never push to main, because it deploys."));
    assert!(!is_said_in("Never push to main.", "Never push to develop."));
}

#[test]
fn pressure_rises_with_complaints_and_falls_with_calm() {
    let mut pressure = Pressure::default();
    let prompts = [true, false, false, true, false, false, false, true, true, true];
    let levels = prompts.map(|prompt| {
        pressure.hear(prompt);
        assert!(pressure.guidance().is_some_and(|text| text.chars().count() <= 260));
        pressure.level()
    });
    assert_eq!(levels, [1, 1, 1, 2, 2, 2, 1, 2, 3, 3]);
    pressure.ease();
    pressure.ease();
    assert_eq!(pressure.level(), 2);
}

#[test]
fn a_goal_needs_substance() {
    for prompt in [
        "**Goal:** keep the API as it is and fix only the parser.",
        "## Goal\nKeep the API as it is and fix only the parser.",
        "목표: API는 그대로 두고 파서 버그만 고칩니다.",
        "My understanding is that you want only the parser fixed.",
    ] {
        assert!(restates_goal(prompt), "{prompt}");
    }
    for prompt in ["Goal: fix it", "Goal:", "Sorry, I will try again and be more careful this time."] {
        assert!(!restates_goal(prompt), "{prompt}");
    }
}

#[test]
fn texts_keep_to_their_budgets() {
    assert!(rules::CHECKLIST.chars().count() <= 600);
    assert!(rules::FULL.chars().count() < 2500);
}

#[test]
fn no_input_panics() {
    let pieces: Vec<&str> = "```|`|\"|'|’|\n|\r\n| | |.|?|,|:|İ|\u{1112}\u{1161}|🙄|\0|BRAINMELT|아시발멈춰|No, |you're right|tests pass| and |아니야|맞습니다|Goal:|3.1|n't|npm test|<<"
        .split('|')
        .collect();
    let mut rng = fastrand::Rng::with_seed(7);
    for round in 0..400 {
        let most = if round < 5 { 4000 } else { 20 };
        let mut text = || (0..rng.usize(..most)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>();
        let (earlier, prompt, reply) = (text(), text(), text());
        let steps = [Step { kind: StepKind::Command, subject: text(), output: text(), ..Step::default() }];
        let mut evidence = Evidence::default();
        evidence.note(&steps[0], &[]);
        sycophancy::unfounded_claim(&reply, &evidence, &ByWords);
        sycophancy::dispute(&prompt, &earlier, &ByWords);
        sycophancy::has_looked(&steps, &prompt);
        is_complaint(&prompt, &ByWords);
        restates_goal(&reply);
        is_called(&prompt, &keywords());
    }
}
