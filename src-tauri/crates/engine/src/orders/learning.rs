//! Orders that the user gives or lifts in a prompt.

use anyhow::Result;
use taffrail_coach::orders::{self, Statement};
use taffrail_config::ProjectPolicy;
use taffrail_model::{
    Forbidden, Order, OrderLimits, Origin, Time, Withheld,
    text::{clip, visible},
};

use super::{Here, OrderService, add, is_in_same_place, order_of};
use crate::projects::Site;

const WITHHELD_NOTICE: &str =
    "Taffrail keeps nothing of this prompt, so no standing order has changed. `taffrail orders` changes them.";

fn has_no_end(limits: &OrderLimits) -> bool {
    limits.session_id.is_none() && limits.until.is_none()
}

fn includes(forbids: &[Forbidden], wanted: &Forbidden) -> bool {
    forbids.iter().any(|it| it.is_same_as(wanted))
}

/// What changed, for the user to see.
fn apply(policy: &mut ProjectPolicy, mut statement: Statement) -> Option<String> {
    let shown = visible(&clip(&statement.words, 160));
    if statement.lifts {
        return lift(policy, &statement, &shown);
    }
    if statement.forbids.is_empty() {
        return Some(format!(
            "Taffrail cannot check calls against \u{201c}{shown}\u{201d}, so it keeps that as a preference."
        ));
    }
    let is_alike = |order: &Order| is_in_same_place(&order.limits, &statement.limits) && has_no_end(&order.limits);
    // Said again with another condition or exception, it takes the place of the earlier one.
    let is_restated =
        |order: &Order| is_alike(order) && order.forbids == statement.forbids && order.limits != statement.limits;
    if let Some(at) = policy.orders.iter().position(is_restated)
        && has_no_end(&statement.limits)
        && !policy.orders[at].confirmed
    {
        policy.orders.remove(at);
    }
    let is_known = |it: &Forbidden| {
        policy.orders.iter().any(|order| {
            let is_as_wide = order.limits.except.iter().all(|exception| includes(&statement.limits.except, exception));
            is_alike(order) && is_as_wide && includes(&order.forbids, it)
        })
    };
    statement.forbids = statement.forbids.iter().filter(|it| !is_known(it)).cloned().collect();
    let order = order_of(statement, false);
    if order.forbids.is_empty()
        || policy.orders.iter().any(|it| (&it.forbids, &it.limits) == (&order.forbids, &order.limits))
    {
        return None;
    }
    let asked = visible(&clip(&order.describe(), 400));
    let notice = format!(
        "Taffrail will hold later calls to \u{201c}{shown}\u{201d}, and ask before {asked}. To take it back: taffrail orders remove {}",
        order.id
    );
    Some(add(policy, order).map_or_else(|error| format!("Taffrail: {error}"), |()| notice))
}

/// Leave for one place, for a while or with an exception does not end an order that holds beyond that.
fn lift(policy: &mut ProjectPolicy, Statement { forbids, limits, .. }: &Statement, shown: &str) -> Option<String> {
    let is_covered = |order: &Order| {
        let is_everywhere = limits.folder.is_none() && limits.branch.is_none();
        limits.except.is_empty()
            && (is_everywhere || is_in_same_place(limits, &order.limits))
            && (has_no_end(limits) || order.limits.session_id.is_some())
    };
    let before = policy.orders.clone();
    for order in policy.orders.iter_mut().filter(|order| is_covered(order)) {
        order.forbids.retain(|it| !includes(forbids, it));
    }
    policy.orders.retain(|order| !order.forbids.is_empty());
    if policy.orders != before {
        return Some(format!("Taffrail lifted a standing order: \u{201c}{shown}\u{201d}"));
    }
    let wider = policy.orders.iter().find(|order| order.forbids.iter().any(|it| includes(forbids, it)))?;
    Some(format!(
        "Taffrail cannot lift an order in part, so it will still ask. To end it: taffrail orders remove {}",
        wider.id
    ))
}

impl OrderService {
    pub fn learn(&self, origin: &Origin, site: &Site, prompt: &str) -> Result<()> {
        let mut statements =
            orders::read(prompt, &Here { site, session_id: Some(&origin.session_id) }, &*self.models.classifier());
        // A preference is kept in memory.
        statements.retain(|statement| !statement.forbids.is_empty() || !origin.withheld.from_memory);
        if statements.is_empty() {
            return Ok(());
        }
        let mut notices = vec![];
        self.change_and_retract(&site.project.id, |policy| {
            let mut changed = policy.clone();
            notices.extend(statements.into_iter().filter_map(|statement| apply(&mut changed, statement)));
            if origin.withheld != Withheld::WHOLLY {
                *policy = changed;
            } else if !notices.is_empty() {
                notices = vec![WITHHELD_NOTICE.to_owned()];
            }
        })?;
        self.sessions.change(&origin.session_id, |session| session.notices.extend(notices))
    }

    /// An order goes when the conversation is rewound past the prompt that gave it.
    pub fn drop_rewound(&self, site: &Site, prompt: &str) -> Result<()> {
        self.drop_where(&site.project.id, |order| {
            !order.confirmed && Time::now().since(order.said_at) < Time::DAY && orders::is_said_in(&order.words, prompt)
        })
    }
}
