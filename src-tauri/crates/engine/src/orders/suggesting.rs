//! The rules of a project's instruction files, offered as orders. A repository's text becomes one only if the user accepts it.

use anyhow::Result;
use taffrail_coach::orders;
use taffrail_home::files;
use taffrail_model::{Order, Orders, Scope, SessionId, SuggestOrders, digest, text::count};
use taffrail_redact::sanitise;

use super::{Here, OrderService, order_of};
use crate::projects::Site;

const MAX_FILE_BYTES: u64 = 200_000;

fn instructions(site: &Site) -> String {
    let paths = taffrail_agents::instruction_files().map(|name| site.checkout.root.join(name));
    let paths = paths.filter(|path| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES));
    sanitise(&paths.filter_map(|path| files::read_text(&path).ok()).collect::<Vec<_>>().join("\n\n"))
}

impl OrderService {
    pub fn suggest(&self, scope: &Scope, _: SuggestOrders) -> Result<Orders> {
        self.models.await_loading();
        Ok(Orders { orders: self.suggestions(&self.projects.site(scope)?)? })
    }

    fn suggestions(&self, site: &Site) -> Result<Vec<Order>> {
        let mut known: Vec<_> = self.in_force(site)?.into_iter().flat_map(|order| order.forbids).collect();
        let here = Here { site, session_id: Some(&SessionId::default()) };
        let mut offered: Vec<Order> = vec![];
        for rule in orders::read_rules(&instructions(site), &here, &*self.models.classifier()) {
            let (id, order) = (digest(&rule.words), order_of(rule, false));
            // A rule that names several places is offered for each.
            let places: Vec<_> = offered.iter().filter(|it| it.words == order.words).map(|it| &it.limits).collect();
            let is_elsewhere = !places.is_empty() && !places.contains(&&order.limits);
            if is_elsewhere || !order.forbids.iter().all(|it| known.contains(it)) {
                known.extend(order.forbids.clone());
                let id = if is_elsewhere { digest(format!("{id}{}", order.describe())) } else { id };
                offered.push(Order { id: id[..8].to_owned(), ..order });
            }
        }
        Ok(offered)
    }

    /// Whether the project has instruction files whose rules have not been offered.
    pub fn has_rules_to_offer(&self, site: &Site) -> bool {
        site.config.guard.learn_orders
            && !site.stores.folder.join(OFFERED).exists()
            && taffrail_agents::instruction_files().any(|name| site.checkout.root.join(name).is_file())
    }

    /// Tells the user of them, once for each project.
    pub fn offer_rules(&self, session_id: &SessionId) -> Result<()> {
        let session = self.sessions.get(session_id)?;
        let site = self.projects.site(&Scope::Project(session.project_id)).ok();
        let Some(site) = site.filter(|site| session.is_live && self.has_rules_to_offer(site)) else { return Ok(()) };
        let rules = self.suggestions(&site)?.len();
        files::write_atomically(&site.stores.folder.join(OFFERED), "")?;
        let notice = format!(
            "Taffrail can hold calls to {} in this project's instruction files. To see and accept: taffrail orders suggest",
            count(rules, "rule", "rules")
        );
        self.sessions.change(session_id, |session| session.notices.extend((rules > 0).then_some(notice)))
    }
}

const OFFERED: &str = "rules-offered";
