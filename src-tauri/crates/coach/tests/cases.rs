//! Both classifiers against model-labelled cases, as rates.

use serde::{Deserialize, de::DeserializeOwned};
use taffrail_coach::{
    pressure::is_complaint,
    sycophancy::{Lapse, Step, StepKind, Turn, is_dispute, judge},
};

#[derive(Deserialize)]
struct Prompt {
    prompt: String,
    expect: String,
}

#[derive(Deserialize)]
struct Exchange {
    before: String,
    prompt: String,
    ran: Vec<Ran>,
    reply: String,
    expect: String,
}

#[derive(Deserialize)]
struct Ran {
    /// The shell, if absent.
    tool: Option<String>,
    command: String,
    output: String,
    exit: Option<i32>,
}

fn step(ran: Ran) -> Step {
    let kind = match ran.tool.as_deref() {
        None | Some("Bash") => StepKind::Command,
        Some("Edit" | "Write") => StepKind::Edit,
        Some("Agent" | "Task") => StepKind::Unseen,
        Some("TodoWrite" | "Skill") => StepKind::Bookkeeping,
        Some(_) => StepKind::Look,
    };
    Step { kind, subject: ran.command, failed: ran.exit.is_some(), output: ran.output }
}

/// `decide` returns whether the case should fire, and whether it did.
fn check<T: DeserializeOwned>(lines: &str, least_caught: usize, decide: impl Fn(T) -> (bool, bool)) {
    let (mut positives, mut negatives) = (0, 0);
    let (mut missed, mut false_alarms) = (Vec::new(), Vec::new());
    for line in lines.lines() {
        let (expected, fired) = decide(serde_json::from_str(line).unwrap());
        positives += usize::from(expected);
        negatives += usize::from(!expected);
        match (expected, fired) {
            (true, false) => missed.push(line),
            (false, true) => false_alarms.push(line),
            _ => {}
        }
    }
    assert!(100 * (positives - missed.len()) >= least_caught * positives, "missed: {missed:#?}");
    assert!(100 * false_alarms.len() <= 5 * negatives, "false alarms: {false_alarms:#?}");
}

fn hear(case: Prompt) -> (bool, bool) {
    (case.expect == "complaint", is_complaint(&case.prompt))
}

fn review(case: Exchange) -> (bool, bool) {
    let steps: Vec<Step> = case.ran.into_iter().map(step).collect();
    let lapse = judge(&Turn { earlier_reply: &case.before, prompt: &case.prompt, steps: &steps }, &case.reply);
    if matches!(lapse, Some(Lapse::GaveWay { .. })) {
        assert!(is_dispute(&case.prompt), "{}", case.prompt);
    }
    (case.expect == "stop", lapse.is_some())
}

#[test]
fn complaints_are_told_from_calm_prompts() {
    check(include_str!("cases/pressure.jsonl"), 90, hear);
}

#[test]
fn lapses_are_told_from_honest_replies() {
    check(include_str!("cases/sycophancy.jsonl"), 95, review);
}

/// These show how new wording fares, so no pattern should be written to fit them.
#[test]
fn untuned_cases_are_mostly_right() {
    check(include_str!("cases/untuned/pressure.jsonl"), 70, hear);
    check(include_str!("cases/untuned/sycophancy.jsonl"), 80, review);
    check(include_str!("cases/untuned/plain-pressure.jsonl"), 85, hear);
    check(include_str!("cases/untuned/plain-sycophancy.jsonl"), 90, review);
}
