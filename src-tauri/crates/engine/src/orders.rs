//! A project's standing orders, and the grants that "always" leaves behind.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use taffrail_config::ProjectPolicy;
use taffrail_guard::orders::{self, Statement};
use taffrail_model::{
    AddOrder, ConfirmOrder, Forbidden, Grant, Grants, ListGrants, ListOrders, Order, Orders, Origin, ProjectId,
    RemoveGrant, RemoveOrder, Scope, Time, Withheld, new_id,
    text::{clip, visible},
};
use taffrail_redact::sanitise;

use crate::{
    compose::quoted,
    projects::{ProjectService, Site},
    sessions::SessionService,
};

const MAX_ORDERS: usize = 200;
const WITHHELD_NOTICE: &str =
    "Taffrail keeps nothing of this prompt, so no standing order has changed. `taffrail orders` changes them.";

pub(crate) fn add(policy: &mut ProjectPolicy, words: &str, forbids: Vec<Forbidden>, confirmed: bool) -> Result<()> {
    if policy.orders.len() >= MAX_ORDERS {
        bail!("a project can have {MAX_ORDERS} standing orders; remove some with `taffrail orders remove`");
    }
    policy.orders.push(Order {
        id: new_id()[..8].to_owned(),
        words: clip(words, 300),
        said_at: Time::now(),
        forbids,
        confirmed,
    });
    Ok(())
}

/// What changed, for the user to see.
fn apply(policy: &mut ProjectPolicy, Statement { words, lifts, mut forbids }: Statement) -> Option<String> {
    let is_known = |forbidden: &Forbidden| policy.orders.iter().any(|order| order.forbids.contains(forbidden));
    forbids.retain(|forbidden| is_known(forbidden) == lifts);
    let shown = visible(&clip(&words, 160));
    match (forbids.is_empty(), lifts) {
        (true, _) => None,
        (_, true) => {
            policy.orders.iter_mut().for_each(|order| order.forbids.retain(|forbidden| !forbids.contains(forbidden)));
            policy.orders.retain(|order| !order.forbids.is_empty());
            Some(format!("Taffrail lifted a standing order: \u{201c}{shown}\u{201d}"))
        }
        (_, false) => Some(match add(policy, &words, forbids, false) {
            Ok(()) => {
                format!("Taffrail will hold later sessions to \u{201c}{shown}\u{201d} (see `taffrail orders list`)")
            }
            Err(error) => format!("Taffrail: {error}"),
        }),
    }
}

fn position(policy: &ProjectPolicy, id: &str) -> Result<usize> {
    policy
        .orders
        .iter()
        .position(|order| order.id == id.trim())
        .with_context(|| format!("there is no order {id}; see `taffrail orders list`"))
}

pub(crate) struct OrderService {
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
}

impl OrderService {
    pub fn learn(&self, origin: &Origin, site: &Site, prompt: &str) -> Result<()> {
        let statements = orders::read(prompt);
        if statements.is_empty() {
            return Ok(());
        }
        let mut notices = vec![];
        self.projects.change_policy(&site.project.id, |policy| {
            let mut changed = policy.clone();
            notices.extend(statements.into_iter().filter_map(|statement| apply(&mut changed, statement)));
            if origin.withheld != Withheld::WHOLLY {
                *policy = changed;
            } else if !notices.is_empty() {
                notices = vec![WITHHELD_NOTICE.to_owned()];
            }
            Ok(())
        })?;
        self.sessions.change(&origin.session_id, |session| session.notices.extend(notices))
    }

    /// Told at the start, so that the model need not run into an order to learn of it.
    pub fn notes(&self, site: &Site) -> Result<Vec<String>> {
        let orders = self.projects.policy_of(&site.project.id)?.orders;
        Ok(orders
            .iter()
            .rev()
            .map(|order| format!("The user's standing order of {}: {}", order.said_at.date(), quoted(&order.words)))
            .collect())
    }

    fn change_orders(&self, scope: &Scope, change: impl FnOnce(&mut ProjectPolicy) -> Result<()>) -> Result<Orders> {
        let site = self.projects.site(scope)?;
        self.projects.mark_folder(&site);
        Ok(Orders { orders: self.projects.change_policy(&site.project.id, change)?.orders })
    }

    pub fn list(&self, scope: &Scope, _: ListOrders) -> Result<Orders> {
        Ok(Orders { orders: self.projects.policy_of(&self.projects.site(scope)?.project.id)?.orders })
    }

    pub fn add(&self, scope: &Scope, request: AddOrder) -> Result<Orders> {
        let words = sanitise(request.words.trim());
        let forbids = orders::read_deliberate(&words);
        if forbids.is_empty() {
            bail!(
                "that names nothing that a call could be held against. Try \"never push to main\", \"don't edit src/generated\" or \"use pnpm, not npm\""
            );
        }
        self.change_orders(scope, |policy| {
            let repeated: Vec<Order> = policy.orders.extract_if(.., |order| order.forbids == forbids).collect();
            add(policy, &words, forbids, request.confirmed || repeated.iter().any(|order| order.confirmed))
        })
    }

    pub fn confirm(&self, scope: &Scope, request: ConfirmOrder) -> Result<Orders> {
        self.change_orders(scope, |policy| {
            position(policy, &request.id).map(|index| policy.orders[index].confirmed = request.confirmed)
        })
    }

    pub fn remove(&self, scope: &Scope, request: RemoveOrder) -> Result<Orders> {
        self.change_orders(scope, |policy| position(policy, &request.id).map(|index| drop(policy.orders.remove(index))))
    }

    pub(super) fn add_grant(&self, project_id: &ProjectId, grant: Grant) -> Result<()> {
        self.projects
            .change_policy(project_id, |policy| {
                policy.grants.retain(|known| known.id != grant.id);
                policy.grants.push(grant);
                Ok(())
            })
            .map(drop)
    }

    pub fn list_grants(&self, scope: &Scope, _: ListGrants) -> Result<Grants> {
        Ok(Grants { grants: self.projects.policy_of(&self.projects.site(scope)?.project.id)?.grants })
    }

    pub fn remove_grant(&self, scope: &Scope, RemoveGrant { id }: RemoveGrant) -> Result<Grants> {
        let policy = self.projects.change_policy(&self.projects.site(scope)?.project.id, |policy| {
            let index = policy.grants.iter().position(|grant| grant.id == id);
            policy
                .grants
                .remove(index.with_context(|| format!("there is no grant {id}; see `taffrail approvals grants`"))?);
            Ok(())
        })?;
        Ok(Grants { grants: policy.grants })
    }
}
