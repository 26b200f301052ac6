//! Recording receipts, and reading them.

use std::{collections::VecDeque, fs::File, io::Write, sync::Arc};

use anyhow::{Context, Result};
use parking_lot::{MappedMutexGuard, Mutex};
use taffrail_coach::orders::Statement;
use taffrail_guard::check::grant_for;
use taffrail_home::Home;
use taffrail_ledger::{audit, export};
use taffrail_model::{Effect, Receipt, Severity, *};

use crate::{
    orders::{self, OrderService},
    output::check_output,
    projects::{ProjectService, Site},
    sessions::SessionService,
};

const DEFAULT_PAGE: usize = 100;
const MAX_CONCERNS: usize = 50;
const MAX_WITHHELD: usize = 100;

pub(crate) struct ReceiptService {
    pub home: Home,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub orders: Arc<OrderService>,
    /// The latest receipts of withheld turns, whole, since a person may be asked about them. They are never stored.
    pub withheld: Mutex<VecDeque<Receipt>>,
}

impl ReceiptService {
    pub fn list(&self, scope: &Scope, mut filter: ListReceipts) -> Result<Receipts> {
        filter.limit.get_or_insert(DEFAULT_PAGE);
        let receipts = self.projects.site(scope)?.stores.ledger()?.list(&filter)?;
        Ok(Receipts { receipts: receipts.into_iter().map(parsed).collect() })
    }

    pub fn get(&self, scope: &Scope, request: GetReceipt) -> Result<Receipt> {
        let site = self.projects.site(scope)?;
        let ledger = site.stores.ledger()?;
        match request.id {
            Some(id) => Ok(parsed(ledger.find(&id)?)),
            None => {
                let latest = ListReceipts {
                    min_severity: Some(Severity::Medium),
                    limit: Some(DEFAULT_PAGE),
                    ..ListReceipts::default()
                };
                ledger
                    .list(&latest)?
                    .into_iter()
                    .find(|receipt| receipt.intent.is_some())
                    .map(parsed)
                    .context("no call in this project has needed a check yet")
            }
        }
    }

    pub fn verify(&self, scope: &Scope, _: VerifyReceipts) -> Result<Verification> {
        Ok(self.projects.site(scope)?.stores.ledger()?.verify()?)
    }

    pub fn export(&self, scope: &Scope, ExportReceipts { format, filter, output }: ExportReceipts) -> Result<Exported> {
        check_output(&self.home, &output)?;
        let receipts: Vec<Receipt> =
            read_in_pages(&self.projects.site(scope)?, filter)?.into_iter().map(parsed).collect();
        let (text, mut options) = (export::render(&receipts, format)?, File::options());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.write(true).create(true).truncate(true).open(&output);
        file.and_then(|mut file| file.write_all(text.as_ref()))
            .with_context(|| format!("cannot write {}", output.display()))?;
        Ok(Exported { count: receipts.len(), output })
    }

    pub fn stats(&self, scope: &Scope, filter: GetStats) -> Result<Stats> {
        let site = self.projects.site(scope)?;
        let injected = site.stores.memory()?.injected_characters(&filter)?.into_iter();
        let days = injected.map(|(at, injected_characters)| DayStats {
            date: at.date(),
            injected_characters,
            ..DayStats::default()
        });
        let spent = site.stores.memory()?.spending(&filter)?.into_iter();
        let spent = spent.map(|(at, tokens)| DayStats { date: at.date(), tokens, ..DayStats::default() });
        Ok(site.stores.ledger()?.stats(&filter, days.chain(spent))?)
    }

    pub fn audit(&self, scope: &Scope, Audit { since }: Audit) -> Result<AuditReport> {
        let site = self.projects.site(scope)?;
        let receipts = read_in_pages(
            &site,
            ListReceipts { since, min_severity: Some(Severity::Medium), ..ListReceipts::default() },
        )?;
        let proposals = self.proposals(&site, &receipts)?.into_iter().map(|(proposal, _)| proposal).collect();
        let concerns = audit::concerns(&receipts).into_iter().take(MAX_CONCERNS).collect();
        let chain = site.stores.ledger()?.verify()?;
        Ok(AuditReport { chain, rules: audit::rules(&receipts), concerns, proposals })
    }

    /// Those that can be carried out and have not been yet.
    fn proposals(&self, site: &Site, receipts: &[Receipt]) -> Result<Vec<(Proposal, Remedy)>> {
        let policy = self.projects.policy_of(&site.project.id)?;
        let remedy = |proposal: &Proposal| {
            let receipt = receipts.iter().find(|receipt| Some(&receipt.id) == proposal.receipts.first())?;
            if proposal.allows {
                return grant_for(&receipt.findings).filter(|grant| !policy.grants.contains(grant)).map(Remedy::Allow);
            }
            let finding = receipt.main_finding()?;
            let forbidden = Forbidden::Finding { rule: finding.rule.clone(), targets: finding.targets.clone() };
            let is_new = finding.effect != Effect::BreakOrder
                && policy.orders.iter().all(|order| !order.forbids.contains(&forbidden));
            is_new.then(|| Remedy::Deny(format!("Always deny: {}", finding.action), forbidden))
        };
        Ok(audit::proposals(receipts)
            .into_iter()
            .filter_map(|proposal| remedy(&proposal).map(|remedy| (proposal, remedy)))
            .collect())
    }

    pub fn accept_proposal(&self, scope: &Scope, AcceptProposal { id }: AcceptProposal) -> Result<Done> {
        let site = self.projects.site(scope)?;
        let receipts = site.stores.ledger()?.asked(u32::MAX)?;
        let found = self.proposals(&site, &receipts)?.into_iter().find(|(proposal, _)| proposal.id == id);
        match found.with_context(|| format!("there is no proposal {id}; see `taffrail audit`"))?.1 {
            Remedy::Allow(grant) => self.orders.add_grant(&site.project.id, grant)?,
            Remedy::Deny(words, forbidden) => drop(self.projects.change_policy(&site.project.id, |policy| {
                let statement = Statement { words, forbids: vec![forbidden], ..Statement::default() };
                orders::add(policy, orders::order_of(statement, true))
            })?),
        }
        Ok(Done {})
    }

    /// A recorded receipt with the words that the ledger was not given, while they are still known.
    pub fn with_words(&self, recorded: Receipt) -> Receipt {
        let Some(whole) = self.withheld.lock().iter().rfind(|it| it.id == recorded.id).cloned() else {
            return recorded;
        };
        let Receipt { input, parsed, summary, findings, intent, loss, reviews, .. } = whole;
        Receipt { input, parsed, summary, findings, intent, loss, reviews, withheld: false, ..recorded }
    }

    /// Every receipt of a session goes through here, so that none keeps the words of a withheld turn.
    pub fn record(&self, site: &Site, receipt: &Receipt) -> Result<()> {
        let mut receipt = receipt.clone();
        if self.sessions.get(&receipt.session_id)?.is_withheld {
            let mut withheld = self.withheld.lock();
            withheld.truncate(MAX_WITHHELD - 1);
            withheld.push_front(receipt.clone());
            receipt.withhold();
        }
        receipt.parsed = None;
        Ok(site.stores.ledger()?.record(&receipt).map(drop)?)
    }
}

/// With what its input means, which the ledger does not keep.
pub(crate) fn parsed(receipt: Receipt) -> Receipt {
    Receipt {
        parsed: Some(taffrail_agents::by_id(&receipt.agent).parse_input(&receipt.tool, &receipt.input)),
        ..receipt
    }
}

/// Lets go of the ledger between pages, so that a long report holds up no check.
fn read_in_pages(site: &Site, mut filter: ListReceipts) -> Result<Vec<Receipt>> {
    let (limit, mut receipts) = (filter.limit.unwrap_or(usize::MAX), Vec::<Receipt>::new());
    loop {
        filter.limit = Some(DEFAULT_PAGE.min(limit - receipts.len()));
        let ledger = site.stores.ledger()?;
        let page = ledger.list(&filter)?;
        MappedMutexGuard::unlock_fair(ledger);
        filter.before = page.get(DEFAULT_PAGE - 1).map(|last| last.id.clone());
        receipts.extend(page);
        if filter.before.is_none() {
            return Ok(receipts);
        }
    }
}

enum Remedy {
    Allow(Grant),
    Deny(String, Forbidden),
}
