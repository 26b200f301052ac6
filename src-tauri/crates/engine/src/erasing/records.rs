//! One purge, as it is applied to each kind of store. Those in a backup are treated like the live ones.

use std::{borrow::Cow, io, path::Path};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use taffrail_config::ProjectPolicy;
use taffrail_ledger::Ledger;
use taffrail_memory::{Quote, Store};
use taffrail_model::{
    Purged,
    text::{clip, one_line},
};
use taffrail_redact::{
    phrase::{PURGED_MARK, Phrase},
    rewrite_json, rewrite_record,
};

use crate::{
    sessions::Session,
    state::{State, Table},
};

/// A receipt keeps no more of a request.
const QUOTED_CHARACTERS: usize = 999;

#[derive(Clone)]
pub(super) struct Erasure {
    pub id: Option<String>,
    pub phrase: Option<Phrase>,
    pub is_dry_run: bool,
    /// What the memory or turn with that id said.
    quotes: Vec<Quote>,
    pub report: Purged,
}

impl Erasure {
    pub fn of_id(id: &str, is_dry_run: bool) -> Self {
        Self { id: Some(id.to_owned()), phrase: None, is_dry_run, quotes: vec![], report: Purged::default() }
    }

    pub fn of_text(text: &str, is_dry_run: bool) -> Self {
        Self { id: None, phrase: Some(Phrase::new(text)), ..Self::of_id("", is_dry_run) }
    }

    /// For the words of memories that the store has lost already.
    pub fn of_quotes(quotes: &[Quote]) -> Self {
        Self { id: None, quotes: quotes.to_vec(), ..Self::of_id("", false) }
    }

    /// The same purge, with nothing counted yet.
    pub fn begun_again(&self) -> Self {
        Self { report: Purged::default(), ..self.clone() }
    }

    /// All that a file which cannot be edited must not hold.
    pub fn phrases(&self) -> Vec<Phrase> {
        self.quotes.iter().map(|quote| Phrase::new(&quote.text)).chain(self.phrase.clone()).collect()
    }

    pub fn in_store(&mut self, store: &Store) -> Result<()> {
        let erased = match (&self.id, &self.phrase) {
            (Some(id), _) if store.has_turn(id)? || store.find(id)?.is_some() => store.purge_id(id, self.is_dry_run)?,
            (_, Some(phrase)) => store.purge_text(phrase.folded(), self.is_dry_run)?,
            _ => return Ok(()),
        };
        self.report.memories += erased.memories.len();
        self.report.turns += erased.turns;
        self.report
            .items
            .extend(erased.memories.iter().map(|text| format!("The memory: {}", clip(&one_line(text), 160))));
        self.quotes.extend(erased.quotes);
        Ok(())
    }

    /// A text goes wherever it stands. A memory's words go in the session that said them, and elsewhere only where
    /// they are a whole value, as in the call that stored it.
    fn cut<'a>(&self, text: &'a str, session_id: Option<&str>) -> Cow<'a, str> {
        let mut text = self.phrase.as_ref().map_or(Cow::Borrowed(text), |phrase| phrase.cut_from(text));
        for quote in &self.quotes {
            let said: String = quote.text.trim_end_matches('.').chars().take(QUOTED_CHARACTERS).collect();
            let cut = Phrase::new(&said).cut_from(&text).into_owned();
            let is_quoted =
                |quote: char| ["", "."].iter().any(|end| cut.contains(&format!("{quote}{PURGED_MARK}{end}{quote}")));
            let is_whole = cut.trim_end_matches('.') == PURGED_MARK || is_quoted('"') || is_quoted('\'');
            if is_whole || quote.session_id.is_some() && quote.session_id.as_deref() == session_id {
                text = Cow::Owned(cut);
            }
        }
        text
    }

    pub fn is_in(&self, record: &impl Serialize) -> bool {
        serde_json::to_value(record).is_ok_and(|mut value| rewrite_json(&mut value, &|text| self.cut(text, None)))
    }

    pub fn in_ledger(&mut self, ledger: &Ledger) -> Result<()> {
        self.report.receipts += ledger.cut(&|text, session_id| self.cut(text, session_id), self.is_dry_run)?;
        Ok(())
    }

    pub fn in_state(&mut self, state: &mut State, project_id: &str) -> Result<()> {
        let mut policy: ProjectPolicy = state.get(Table::ProjectPolicies, project_id)?.unwrap_or_default();
        self.in_policy(&mut policy);
        if self.is_dry_run {
            return Ok(());
        }
        state.put(Table::ProjectPolicies, project_id, &policy)?;
        for mut session in state.select::<Value>(Table::Sessions, "WHERE body ->> 'project_id' = ?", [project_id])? {
            let id = session["id"].as_str().unwrap_or_default().to_owned();
            if rewrite_record::<Session>(&mut session, &|text| self.cut(text, Some(&id))) {
                state.put(Table::Sessions, &id, &session)?;
            }
        }
        Ok(taffrail_sqlite::scrub(&state.db)?)
    }

    /// An order that only mentions the text goes on without it.
    fn in_policy(&mut self, policy: &mut ProjectPolicy) {
        let Some(phrase) = self.phrase.clone() else {
            let repeats = |words: &str| {
                self.quotes.iter().any(|quote| Phrase::new(quote.text.trim_end_matches('.')).is_in(words))
            };
            let same = policy.orders.iter().filter(|order| repeats(&order.words));
            let sentences: Vec<String> = same
                .map(|it| {
                    format!(
                        "The standing order {0} has these words too. `taffrail orders remove {0}` removes it.",
                        it.id
                    )
                })
                .collect();
            return self.report.stays.extend(sentences);
        };
        let is_about_it = |forbidden: &taffrail_model::Forbidden| {
            let mut fields = serde_json::to_value(forbidden).unwrap_or_default();
            fields.as_object_mut().into_iter().for_each(|fields| drop(fields.remove("kind")));
            let parts = fields.as_object().into_iter().flat_map(|it| it.values());
            let texts = parts.flat_map(|part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice));
            phrase.is_in(&texts.filter_map(Value::as_str).collect::<Vec<_>>().join(" "))
        };
        let Purged { items, stays, .. } = &mut self.report;
        policy.orders.retain_mut(|order| {
            let is_lifted = order.forbids.extract_if(.., |it| is_about_it(it)).count() > 0;
            let lifted = || format!("The standing order {} named it, and no longer forbids that.", order.id);
            stays.extend((is_lifted && !self.is_dry_run).then(lifted));
            if is_lifted || phrase.is_in(&order.words) {
                let fate = if is_lifted { "which then no longer holds" } else { "which still holds" };
                items.push(format!("From the standing order, {fate}: {}", order.words));
            }
            order.words = phrase.cut_from(&order.words).into_owned();
            order.limits.except.retain(|it| !is_about_it(it));
            !order.forbids.is_empty()
        });
        let holds =
            |grant: &mut taffrail_model::Grant| grant.targets.iter().chain(&grant.scope).any(|it| phrase.is_in(it));
        items.extend(policy.grants.extract_if(.., holds).map(|grant| format!("The grant: {}", grant.description)));
    }

    pub fn remove_file(&mut self, path: &Path, remove: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        self.report.items.push(format!("The file {}", path.display()));
        if self.is_dry_run { Ok(()) } else { remove(path).with_context(|| format!("cannot remove {}", path.display())) }
    }
}
