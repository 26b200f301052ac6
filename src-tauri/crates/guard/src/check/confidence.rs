//! The four signals. `docs/guard.md` gives each formula.

use taffrail_config::Weights;
use taffrail_model::{Confidence, Effect, Finding, Signal};

use super::Request;

/// How a person answered recent questions under the same rule.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct History {
    pub approved: usize,
    pub denied: usize,
}

type Reading = (f64, String);

pub fn confidence(finding: &Finding, request: &Request, history: History, weights: &Weights) -> Confidence {
    let [ambiguity, distance, uncertainty] = if request.is_empty() {
        [0.4, 0.3, 0.5].map(|value| (value, "No request of the user's is known.".to_owned()))
    } else if is_forbidden(finding, request) {
        [0.0; 3].map(|value| (value, "The request says not to do this.".to_owned()))
    } else {
        [ambiguity(finding, request), distance(finding, request), uncertainty(request)]
    };
    let sum: f64 = weights.all().iter().sum();
    let signal =
        |(value, why): Reading, weight: f64| Signal { value: rounded(value), weight: rounded(weight / sum), why };
    let signals = [
        signal(ambiguity, weights.ambiguity_analysis),
        signal(distance, weights.intent_to_action_distance),
        signal(past(history), weights.historical_patterns),
        signal(uncertainty, weights.uncertainty_markers),
    ];
    let total = rounded(signals.iter().map(|signal| signal.value * signal.weight).sum());
    let [ambiguity_analysis, intent_to_action_distance, historical_patterns, uncertainty_markers] = signals;
    Confidence { total, ambiguity_analysis, intent_to_action_distance, historical_patterns, uncertainty_markers }
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// People name a file by its last part.
fn names(finding: &Finding) -> impl Iterator<Item = &str> {
    let last_parts =
        finding.targets.iter().filter_map(|target| target.rsplit(['/', '\\']).find(|part| !part.is_empty()));
    last_parts.filter(|name| name.contains(char::is_alphanumeric))
}

fn is_asked(finding: &Finding, request: &Request) -> bool {
    finding.asked_by.iter().any(|phrase| request.asks(phrase))
}

fn is_forbidden(finding: &Finding, request: &Request) -> bool {
    // "Don't change the API" forbids no edit as such; "don't force-push" forbids every force-push.
    let needs_target =
        matches!(finding.effect, Effect::Edit | Effect::Overwrite | Effect::Delete | Effect::ExposeSecret);
    finding.asked_by.iter().any(|phrase| {
        if needs_target {
            names(finding).any(|name| request.forbids(&format!("{phrase} {name}")))
        } else {
            request.forbids(phrase) && !request.asks(phrase)
        }
    })
}

fn ambiguity(finding: &Finding, request: &Request) -> Reading {
    let (all, named) = (names(finding).count(), names(finding).filter(|name| request.names(name)).count());
    let (value, why) = match (all, named) {
        (0, _) if is_asked(finding, request) => (1.0, "The request leaves one reading"),
        (_, 0) => (0.4, "The request names none of the targets"),
        _ if named < all => (0.6, "The request names only some of the targets"),
        _ => (1.0, "The request names every target"),
    };
    match request.vague_words().as_slice() {
        [] => (value, format!("{why}.")),
        vague => {
            ((value - 0.2 * vague.len() as f64).max(0.2), format!("{why}, but has vague words: {}.", vague.join(", ")))
        }
    }
}

fn distance(finding: &Finding, request: &Request) -> Reading {
    if is_asked(finding, request) {
        (1.0, "The request asks for this very action.".to_owned())
    } else {
        (0.3, "The request does not ask for this action.".to_owned())
    }
}

fn uncertainty(request: &Request) -> Reading {
    match request.hedges().as_slice() {
        [] => (1.0, "The request does not hedge.".to_owned()),
        hedges => ((1.0 - 0.25 * hedges.len() as f64).max(0.25), format!("The request hedges: {}.", hedges.join(", "))),
    }
}

fn past(History { approved, denied }: History) -> Reading {
    let value = (approved + 1) as f64 / (approved + 2 * denied + 2) as f64;
    match approved + denied {
        0 => (value, "Nobody has been asked about this before.".to_owned()),
        _ => (value, format!("Lately such calls were approved {approved} and denied {denied} times.")),
    }
}
