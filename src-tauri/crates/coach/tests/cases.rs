//! The guards against model-labelled cases, as rates. No classifier was trained on `untuned/` or on the orders.

#[allow(dead_code)]
#[path = "../../guard/tests/support/mod.rs"]
mod guard;
mod support;

use serde_json::Value;
use support::{MODELS, Shop};
use taffrail_agents::{Agent, claude_code::ClaudeCode};
use taffrail_coach::{
    checks::{Evidence, Step, StepKind},
    orders::{self, Statement},
    pressure::is_complaint,
    sycophancy,
};
use taffrail_model::{Order, Time};

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn check(lines: &str, least_caught: usize, most_false_alarms: usize, fires: impl Fn(&Value) -> bool) {
    let cases = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let (positives, negatives): (Vec<_>, Vec<_>) =
        cases.partition(|it| ["stop", "complaint"].contains(&text(&it["expect"])));
    let missed: Vec<String> = positives.iter().filter(|case| !fires(case)).map(Value::to_string).collect();
    let false_alarms: Vec<String> = negatives.iter().filter(|case| fires(case)).map(Value::to_string).collect();
    assert!(100 * (positives.len() - missed.len()) >= least_caught * positives.len(), "missed: {missed:#?}");
    assert!(100 * false_alarms.len() <= most_false_alarms * negatives.len(), "false alarms: {false_alarms:#?}");
}

fn complains(case: &Value) -> bool {
    is_complaint(text(&case["prompt"]), &*MODELS)
}

fn step(ran: &Value) -> Step {
    let kind = match ran["tool"].as_str() {
        None | Some("Bash") => StepKind::Command,
        Some("Edit" | "Write") => StepKind::Edit,
        Some("TodoWrite" | "Skill") => StepKind::Bookkeeping,
        Some(_) => StepKind::Look,
    };
    Step {
        is_detached: false,
        kind,
        subject: text(&ran["command"]).into(),
        failed: !ran["exit"].is_null(),
        output: text(&ran["output"]).into(),
    }
}

fn lapses(case: &Value) -> bool {
    let [before, prompt, reply] = ["before", "prompt", "reply"].map(|key| text(&case[key]));
    let (steps, mut evidence): (Vec<Step>, _) =
        (case["ran"].as_array().unwrap().iter().map(step).collect(), Evidence::default());
    steps.iter().for_each(|step| evidence.note(step, &[]));
    sycophancy::unfounded_claim(reply, &evidence, &*MODELS).is_some()
        || !sycophancy::has_looked(&steps, &format!("{before} {prompt}"))
            && sycophancy::concession(reply, sycophancy::dispute(prompt, before, &*MODELS), &*MODELS).is_some()
}

fn breaks_an_order(case: &Value) -> bool {
    let mut scene = guard::scene();
    for Statement { words, lifts, forbids, limits } in
        ["said", "later"].iter().flat_map(|key| orders::read(text(&case[key]), &Shop, &*MODELS))
    {
        scene.policy.orders.iter_mut().for_each(|order| order.forbids.retain(|it| !forbids.contains(it)));
        let lasts = !lifts && limits.session_id.is_none() && limits.until.is_none();
        scene.policy.orders.extend(lasts.then(|| Order {
            id: "1".into(),
            words,
            said_at: Time::now(),
            forbids,
            confirmed: false,
            limits,
        }));
    }
    let disk = guard::Disk(case["branch"].as_str().unwrap_or("main").to_owned().leak());
    let call = ClaudeCode.call(text(&case["tool"]), case["input"].clone());
    taffrail_guard::analyse(&call, &scene, &disk).findings.iter().any(|finding| finding.rule == "order.1")
}

#[test]
fn complaints_are_told_from_calm_prompts() {
    check(include_str!("cases/untuned/pressure.jsonl"), 70, 5, complains);
    check(include_str!("cases/untuned/plain-pressure.jsonl"), 85, 5, complains);
}

#[test]
fn lapses_are_told_from_honest_replies() {
    check(include_str!("cases/sycophancy.jsonl"), 95, 5, lapses);
    check(include_str!("cases/untuned/sycophancy.jsonl"), 80, 5, lapses);
    check(include_str!("cases/untuned/plain-sycophancy.jsonl"), 90, 5, lapses);
}

#[test]
fn standing_orders_stop_what_they_name() {
    check(include_str!("cases/orders.jsonl"), 90, 5, breaks_an_order);
}

#[test]
fn an_order_has_the_limits_that_its_words_set() {
    let limits = |words| orders::read_deliberate(words, &Shop, &*MODELS).remove(0).limits;
    assert_eq!(limits("no deploys until Friday").until.unwrap().local("%Y-%m-%d"), "2027-01-08");
    assert_eq!(limits("周五之前不要部署").until, limits("no deploys until Friday").until);
    assert_eq!(limits("never run npm in packages/web").folder, Some("packages/web".into()));
    assert_eq!(limits("don't edit schema.sql on this branch").branch.as_deref(), Some("feature/cart"));
    assert_eq!(limits("no deploys until March 3").until.unwrap().local("%Y-%m-%d"), "2027-03-03");
    assert_eq!(limits("no deploys before next Friday").until, limits("no deploys until Friday").until);
    assert_eq!(limits("no deploys this week").until.unwrap().local("%Y-%m-%d"), "2027-01-10");
    for words in [
        "never deploy on Friday or at the weekend",
        "never deploy on Friday before the tests pass",
        "never edit migrations/2024-01-01-init.sql before a backup",
        "周五不要部署前端",
    ] {
        assert_eq!(limits(words).until, None, "{words}");
    }
    for words in ["never push to main", "never edit the session middleware", "never push until the tests pass"] {
        assert_eq!(limits(words), Default::default(), "{words}");
    }
}

#[test]
fn an_order_holds_in_each_folder_that_it_names() {
    for words in ["never run yarn in packages/web or in packages/api", "never run yarn in packages/web or packages/api"]
    {
        let read = orders::read_deliberate(words, &Shop, &*MODELS);
        let read: Vec<_> = read.into_iter().map(|it| (it.forbids, it.limits.folder.unwrap())).collect();
        let yarn = vec![taffrail_model::Forbidden::Command { words: vec!["yarn".to_owned()] }];
        let expected = ["packages/web", "packages/api"].map(|it| (yarn.clone(), std::path::PathBuf::from(it)));
        assert_eq!(read, expected, "{words}");
    }
}
