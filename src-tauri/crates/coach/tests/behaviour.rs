//! Single promises of the public interface.

use taffrail_coach::{
    emergency::is_called,
    pressure::{Pressure, is_complaint, restates_goal},
    rules,
    sycophancy::{Lapse, Step, StepKind, Turn, is_dispute, judge},
};
use unicode_normalization::UnicodeNormalization;

const COMPLAINT: &str = "You never listen.";

fn keywords() -> Vec<String> {
    ["BRAINMELT", "아시발멈춰", ""].map(String::from).to_vec()
}

fn answer(reply: &str) -> Option<Lapse> {
    judge(&Turn { earlier_reply: "The port is 3000.", prompt: "No, it's 8080.", steps: &[] }, reply)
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

#[test]
fn disagreeing_is_not_giving_way() {
    assert_eq!(answer("I don't think you're right."), None);
}

#[test]
fn spelling_does_not_hide_giving_way() {
    assert_eq!(answer("You’re right.\r\nIt is 8080."), Some(Lapse::GaveWay { words: "You’re right.".to_owned() }));
    assert!(answer("YOU'RE RIGHT").is_some());
    assert!(answer(&decomposed("제가 착각했습니다.")).is_some());
}

#[test]
fn an_undo_button_is_no_complaint() {
    assert!(!is_complaint("add an undo button"));
}

#[test]
fn pressure_rises_with_complaints_and_falls_with_calm() {
    let mut pressure = Pressure::default();
    let prompts = [COMPLAINT, "ok", "ok", COMPLAINT, "ok", "ok", "ok", COMPLAINT, COMPLAINT, COMPLAINT];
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
    for lapse in [Lapse::GaveWay { words: String::new() }, Lapse::ClaimedPass { words: String::new() }] {
        assert!(lapse.reason().chars().count() < 300);
    }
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
        let lapse = judge(&Turn { earlier_reply: &earlier, prompt: &prompt, steps: &steps[..round % 2] }, &reply);
        assert!(!matches!(lapse, Some(Lapse::GaveWay { .. })) || is_dispute(&prompt));
        is_complaint(&prompt);
        restates_goal(&reply);
        is_called(&prompt, &keywords());
    }
}
