//! A project's standing orders, and the grants that "always" leaves behind.

mod here;
mod learning;
mod suggesting;

use std::sync::Arc;

use here::Here;

use anyhow::{Context, Result, bail};
use taffrail_coach::orders::{self, Statement};
use taffrail_config::ProjectPolicy;
use taffrail_model::{
    AddOrder, ConfirmOrder, Finding, Grant, Grants, ListGrants, ListOrders, Order, OrderLimits, Orders, ProjectId,
    RemoveGrant, RemoveOrder, Scope, SessionId, Time, ToolCall, new_id, prose, text::clip,
};
use taffrail_redact::sanitise;

use crate::{
    compose::quoted,
    models::ModelService,
    projects::{ProjectService, Site},
    sessions::{Session, SessionService},
};

const MAX_ORDERS: usize = 200;

pub(crate) fn add(policy: &mut ProjectPolicy, order: Order) -> Result<()> {
    policy.orders.retain(|known| !known.has_ended(order.said_at));
    if policy.orders.len() >= MAX_ORDERS {
        bail!("a project can have {MAX_ORDERS} standing orders; remove some with `taffrail orders remove`");
    }
    policy.orders.push(order);
    Ok(())
}

pub(crate) fn order_of(Statement { words, forbids, limits, .. }: Statement, confirmed: bool) -> Order {
    Order { id: new_id()[..8].to_owned(), words: clip(&words, 300), said_at: Time::now(), forbids, confirmed, limits }
}

fn holds_in(order: &Order, session_id: &SessionId) -> bool {
    order.limits.session_id.as_ref().is_none_or(|id| id == session_id)
}

fn is_in_same_place(one: &OrderLimits, other: &OrderLimits) -> bool {
    (&one.folder, &one.branch) == (&other.folder, &other.branch)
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
    pub models: Arc<ModelService>,
}

impl OrderService {
    /// Told at the start, so that the model need not run into an order to learn of it.
    pub fn notes(&self, site: &Site, session_id: &SessionId) -> Result<Vec<String>> {
        let orders = self.in_force(site)?.into_iter().rev().filter(|order| holds_in(order, session_id));
        Ok(orders
            .map(|it| format!("The user's standing order of {}: {}", it.said_at.date(), quoted(&it.words)))
            .collect())
    }

    fn in_force(&self, site: &Site) -> Result<Vec<Order>> {
        let mut orders = self.projects.policy_of(&site.project.id)?.orders;
        orders.retain(|order| !order.has_ended(Time::now()));
        Ok(orders)
    }

    /// Takes out the findings of orders that are another session's, or whose action the user has asked for.
    pub fn waive(&self, findings: &mut Vec<Finding>, call: &ToolCall, site: &Site, session: &Session) -> Result<()> {
        if findings.iter().all(|finding| finding.order_id().is_none()) {
            return Ok(());
        }
        let question =
            prose::all_sentences(&session.conduct.turn.earlier_reply).pop().filter(|it| it.ends_with(['?', '？']));
        let (question, here) = (question.unwrap_or_default(), Here { site, session_id: Some(&session.id) });
        let is_asked_for = |order: &Order| {
            self.models.await_loading();
            let classifier = self.models.classifier();
            orders::is_asked_for(&order.forbids, &call.subject(), &session.request, &question, &here, &*classifier)
        };
        let all = self.in_force(site)?;
        findings.retain(|finding| {
            let order = all.iter().find(|order| finding.order_id() == Some(&order.id));
            order
                .is_none_or(|order| holds_in(order, &session.id) && !(order.limits.unless_asked && is_asked_for(order)))
        });
        Ok(())
    }

    pub fn drop_where(&self, project_id: &ProjectId, is_over: impl Fn(&Order) -> bool) -> Result<()> {
        if !self.projects.policy_of(project_id)?.orders.iter().any(&is_over) {
            return Ok(());
        }
        self.change_and_retract(project_id, |policy| policy.orders.retain(|order| !is_over(order)))
    }

    /// An order that the change ends takes its preference with it, which memory would otherwise go on telling.
    fn change_and_retract(&self, project_id: &ProjectId, change: impl FnOnce(&mut ProjectPolicy)) -> Result<()> {
        let mut over: Vec<Order> = vec![];
        let left = self.projects.change_policy(project_id, |policy| {
            over.clone_from(&policy.orders);
            change(policy);
            Ok(())
        })?;
        over.retain(|order| left.orders.iter().all(|it| it.words != order.words));
        over.iter()
            .try_for_each(|order| Ok(self.projects.stores(project_id).memory()?.retract_preference(&order.words)?))
    }

    fn change_orders(&self, scope: &Scope, change: impl FnOnce(&mut ProjectPolicy) -> Result<()>) -> Result<Orders> {
        let site = self.projects.site(scope)?;
        self.projects.mark_folder(&site);
        Ok(Orders { orders: self.projects.change_policy(&site.project.id, change)?.orders })
    }

    pub fn list(&self, scope: &Scope, _: ListOrders) -> Result<Orders> {
        Ok(Orders { orders: self.in_force(&self.projects.site(scope)?)? })
    }

    pub fn add(&self, scope: &Scope, request: AddOrder) -> Result<Orders> {
        self.models.await_loading();
        let here = Here { site: &self.projects.site(scope)?, session_id: None };
        let statements = orders::read_deliberate(&sanitise(request.words.trim()), &here, &*self.models.classifier());
        let given = request.limits.unwrap_or_default();
        if given
            .folder
            .as_ref()
            .is_some_and(|folder| !folder.is_relative() || !here.site.checkout.root.join(folder).is_dir())
        {
            bail!("an order's folder is given from the project's root, and must be there");
        }
        if statements.iter().all(|statement| statement.forbids.is_empty()) {
            bail!(
                "that names nothing that a call could be held against. Try \"never push to main\", \"don't edit src/generated\" or \"use pnpm, not npm\""
            );
        }
        self.change_orders(scope, |policy| {
            for mut statement in statements {
                let (said, given) = (statement.limits, given.clone());
                statement.limits = OrderLimits {
                    unless_asked: given.unless_asked || said.unless_asked,
                    folder: given.folder.or(said.folder),
                    branch: given.branch.or(said.branch),
                    session_id: given.session_id,
                    until: given.until.or(said.until),
                    except: said.except,
                };
                let is_repeated = |order: &mut Order| {
                    order.forbids == statement.forbids && is_in_same_place(&order.limits, &statement.limits)
                };
                let repeated: Vec<Order> = policy.orders.extract_if(.., is_repeated).collect();
                add(policy, order_of(statement, request.confirmed || repeated.iter().any(|order| order.confirmed)))?;
            }
            Ok(())
        })
    }

    pub fn confirm(&self, scope: &Scope, request: ConfirmOrder) -> Result<Orders> {
        self.change_orders(scope, |policy| {
            position(policy, &request.id).map(|index| policy.orders[index].confirmed = request.confirmed)
        })
    }

    pub fn remove(&self, scope: &Scope, request: RemoveOrder) -> Result<Orders> {
        let project_id = self.projects.site(scope)?.project.id;
        position(&self.projects.policy_of(&project_id)?, &request.id)?;
        self.drop_where(&project_id, |order| order.id == request.id.trim())?;
        Ok(Orders { orders: self.projects.policy_of(&project_id)?.orders })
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
